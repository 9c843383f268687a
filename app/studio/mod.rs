//! The desktop studio. Each frame takes in what the jobs have sent, draws the panels from the
//! session, and then carries out what they requested.

mod canvas;
mod document;
mod elements;
mod panels;
mod request;
mod session;
mod shell;
mod theme;
mod widgets;
mod worker;
mod workspace;

use std::path::PathBuf;

use cellwright_engine::project::Project;
use egui::{CentralPanel, Context, Panel, Theme, Ui, ViewportCommand};

use request::Request;
use session::Session;
use shell::{Action, Departure, Filing, Purpose};
use workspace::Workspace;

const NAME: &str = "Cellwright";

/// Opens the window, on a file or on the samples, and returns when it is closed.
pub fn run(file: Option<PathBuf>) -> eframe::Result {
    let mut viewport = egui::ViewportBuilder::default()
        .with_app_id("cellwright")
        .with_inner_size([1440.0, 860.0])
        .with_min_inner_size([1000.0, 600.0]);
    viewport.icon = eframe::icon_data::from_png_bytes(include_bytes!("../../assets/icon.png")).ok().map(Into::into);
    let options = eframe::NativeOptions { viewport, ..Default::default() };
    eframe::run_native(NAME, options, Box::new(|creation| Ok(Box::new(Studio::new(&creation.egui_ctx, file)))))
}

pub struct Studio {
    workspace: Option<Workspace>,
    filing: Filing,
    window_title: String,
}

impl Studio {
    pub fn new(window: &Context, file: Option<PathBuf>) -> Self {
        theme::install(window);
        let mut studio = Self { workspace: None, filing: Filing::new(window), window_title: NAME.to_owned() };
        if let Some(path) = file {
            studio.filing.leave(Departure::File(path), &mut studio.workspace);
        }
        studio
    }

    /// The open project, with any unsaved edits.
    pub fn project(&self) -> Option<&Project> {
        self.session().map(Session::project)
    }

    /// Whether any job has yet to answer.
    pub fn is_busy(&self) -> bool {
        self.filing.is_busy() || self.session().is_some_and(Session::is_busy)
    }

    fn session(&self) -> Option<&Session> {
        self.workspace.as_ref().map(|workspace| &workspace.session)
    }

    fn handle(&mut self, window: &Context, request: Request) {
        let (filing, workspace) = (&mut self.filing, &mut self.workspace);
        match request {
            Request::Leave(departure) => filing.leave(departure, workspace),
            Request::Do(action) if action.obstacle(workspace.as_ref().map(|open| &open.session)).is_some() => {}
            Request::Do(Action::New) => filing.leave(Departure::New, workspace),
            Request::Do(Action::Close) => filing.leave(Departure::Close, workspace),
            Request::Do(Action::Quit) => filing.leave(Departure::Quit, workspace),
            Request::Do(Action::Open) => filing.ask_for_path(Purpose::Open, workspace),
            Request::Do(Action::SaveAs) => filing.ask_for_path(Purpose::Save, workspace),
            Request::Do(Action::Save) => filing.save(workspace),
            Request::Do(Action::SwitchTheme) => window.set_theme(Theme::from_dark_mode(window.theme() == Theme::Light)),
            other => {
                if let Some(workspace) = workspace {
                    workspace.handle(other);
                }
            }
        }
    }

    fn retitle(&mut self, window: &Context) {
        let title = self.session().map_or(NAME.to_owned(), |session| {
            format!("{}{} - {NAME}", if session.has_unsaved_work() { "*" } else { "" }, session.title())
        });
        if title != self.window_title {
            window.send_viewport_cmd(ViewportCommand::Title(title.clone()));
            self.window_title = title;
        }
    }
}

impl eframe::App for Studio {
    /// Runs even while the window is minimised, when it can still be asked to close.
    fn logic(&mut self, _window: &Context, _frame: &mut eframe::Frame) {
        self.filing.update(&mut self.workspace);
        if let Some(workspace) = &mut self.workspace {
            workspace.session.update();
        }
    }

    fn ui(&mut self, ui: &mut Ui, _frame: &mut eframe::Frame) {
        let window = ui.ctx().clone();
        let shortcuts = if self.filing.is_asking() { Vec::new() } else { Action::pressed(&window) };
        let mut requests = Vec::new();
        Panel::top("menus").show(ui, |ui| shell::bars::top(ui, self.session(), &mut requests));
        match &mut self.workspace {
            Some(workspace) => workspace.show(ui, &mut requests),
            None => drop(CentralPanel::default().show(ui, |ui| shell::start::show(ui, &mut requests))),
        }
        self.filing.show_dialog(&mut self.workspace);

        // Edits go first, so that a save in the same frame includes them.
        requests.extend(shortcuts.into_iter().map(Request::Do));
        requests.sort_by_key(|request| matches!(request, Request::Do(_) | Request::Leave(_)));
        for request in requests {
            self.handle(&window, request);
            window.request_repaint();
        }
        if let Some(workspace) = &mut self.workspace {
            workspace.end_finished_gesture(&window);
        }
        self.retitle(&window);
    }
}
