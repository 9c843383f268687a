//! The desktop studio. Each frame takes in what the jobs have sent, draws the panels from the
//! session, and then carries out what they requested.

mod canvas;
mod chance;
mod charts;
mod document;
mod elements;
mod evidence;
mod explorer;
mod floor;
mod panels;
mod proof;
mod request;
mod session;
mod shell;
mod strategy;
mod sweep;
mod theme;
mod views;
mod widgets;
mod worker;
mod workspace;

use std::path::PathBuf;

use cellwright_engine::project::Project;
use egui::{CentralPanel, Context, Panel, Theme, Ui, ViewportCommand};

pub use canvas::{Picture, PictureFormat};
pub use charts::{ChartKind, chart_picture};
use floor::FloorAction;
use request::Request;
use session::Session;
use shell::{Action, Departure, Filing, Gallery, Help, Purpose, Tour};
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
    let home = directories::ProjectDirs::from("", "", NAME).map(|folders| folders.data_local_dir().to_owned());
    let create = |creation: &eframe::CreationContext| Studio::with_home(&creation.egui_ctx, file, home);
    eframe::run_native(NAME, options, Box::new(|creation| Ok(Box::new(create(creation)))))
}

pub struct Studio {
    workspace: Option<Workspace>,
    filing: Filing,
    gallery: Gallery,
    help: Option<Help>,
    tour: Option<Tour>,
    window_title: String,
}

impl Studio {
    /// A studio that keeps nothing between runs.
    pub fn new(window: &Context, file: Option<PathBuf>) -> Self {
        Self::with_home(window, file, None)
    }

    /// `home` is the folder for preferences, recent files and recovery copies.
    pub fn with_home(window: &Context, file: Option<PathBuf>, home: Option<PathBuf>) -> Self {
        theme::install(window);
        let mut studio = Self {
            workspace: None,
            filing: Filing::new(window, home),
            gallery: Gallery::default(),
            help: None,
            tour: None,
            window_title: NAME.to_owned(),
        };
        let preferences = &studio.filing.home.preferences;
        preferences.is_dark.into_iter().for_each(|is_dark| window.set_theme(Theme::from_dark_mode(is_dark)));
        preferences.scale.into_iter().for_each(|scale| theme::set_scale(window, scale));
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
        self.filing.is_busy() || self.workspace.as_ref().is_some_and(Workspace::is_busy)
    }

    fn session(&self) -> Option<&Session> {
        self.workspace.as_ref().map(|workspace| &workspace.session)
    }

    fn handle(&mut self, window: &Context, request: Request) {
        let (filing, workspace) = (&mut self.filing, &mut self.workspace);
        match request {
            Request::Leave(departure) => filing.leave(departure, workspace),
            Request::Export(export) => filing.ask_for_path(Purpose::Export(export), workspace),
            Request::ChoosePicture => filing.ask_for_path(Purpose::Picture, workspace),
            Request::IgnoreAlteration => filing.ignore_alteration(workspace),
            Request::DeleteLeftover(leftover) => filing.ask_to_delete(*leftover),
            Request::CheckAfterEdits(on) => {
                filing.home.prefer(move |preferences| preferences.checks_only_when_asked = !on);
                workspace.iter_mut().for_each(|open| open.adopt(&filing.home.preferences));
            }
            Request::Do(Action::SaveAs) if workspace.is_some() => filing.ask_for_path(Purpose::Save, workspace),
            Request::Do(Action::Save) if workspace.is_some() => filing.save(workspace),
            Request::Do(action) if action.obstacle(workspace.as_ref().map(|open| &open.session)).is_some() => {
                workspace.iter_mut().for_each(|open| open.explain(action));
            }
            Request::Do(Action::Help) => self.help = self.help.take().xor(Some(Help::default())),
            Request::Do(Action::Tour) => {
                filing.leave(Departure::Sample(Tour::SAMPLE), workspace);
                self.tour = Some(Tour::default());
            }
            Request::Do(action) if let Some(export) = workspace.as_mut().and_then(|open| open.export(action)) => {
                filing.ask_for_path(Purpose::Export(export), workspace)
            }
            Request::Do(Action::New) => filing.leave(Departure::New, workspace),
            Request::Do(Action::Close) => filing.leave(Departure::Close, workspace),
            Request::Do(Action::Quit) => filing.leave(Departure::Quit, workspace),
            Request::Do(Action::Floor(FloorAction::New)) => filing.leave(Departure::NewFloor, workspace),
            Request::Do(Action::Open | Action::Floor(FloorAction::Import)) => {
                filing.ask_for_path(Purpose::Open, workspace)
            }
            Request::Do(Action::SwitchTheme) => {
                let theme = Theme::from_dark_mode(window.theme() == Theme::Light);
                window.set_theme(theme);
                filing.home.prefer(move |preferences| preferences.is_dark = Some(theme == Theme::Dark));
            }
            Request::Do(Action::Snap) => {
                let moves_freely = !filing.home.preferences.moves_freely;
                filing.home.prefer(move |preferences| preferences.moves_freely = moves_freely);
                workspace.iter_mut().for_each(|open| open.adopt(&filing.home.preferences));
            }
            Request::Do(Action::Larger) => self.rescale(window, theme::next_scale(window, 1)),
            Request::Do(Action::Smaller) => self.rescale(window, theme::next_scale(window, -1)),
            Request::Do(Action::NormalSize) => self.rescale(window, 1.0),
            other => {
                if let Some(workspace) = workspace {
                    workspace.handle(other);
                }
            }
        }
    }

    fn rescale(&mut self, window: &Context, scale: f32) {
        theme::set_scale(window, scale);
        self.filing.home.prefer(move |preferences| preferences.scale = Some(scale));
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
            self.filing.autosave(&workspace.session);
        }
    }

    fn ui(&mut self, ui: &mut Ui, _frame: &mut eframe::Frame) {
        let window = ui.ctx().clone();
        self.workspace.iter_mut().for_each(Workspace::forget_notice);
        let shortcuts = if self.filing.is_asking() { Vec::new() } else { Action::pressed(&window) };
        let mut requests = Vec::new();
        Panel::top("menus").show(ui, |ui| shell::bars::top(ui, self.session(), &mut requests));
        match &mut self.workspace {
            Some(workspace) => {
                self.gallery.pause();
                self.filing.show_notices(ui, &workspace.session, &mut requests);
                workspace.show(ui, &mut requests);
            }
            None => drop(
                CentralPanel::default()
                    .show(ui, |ui| shell::start::show(ui, &self.filing.home, &mut self.gallery, &mut requests)),
            ),
        }
        self.help.take_if(|help| !help.show(&window));
        if !self.filing.is_asking() && !self.filing.is_busy() {
            let session = self.workspace.as_ref().map(|workspace| &workspace.session);
            self.tour.take_if(|tour| !session.is_some_and(|session| tour.show(&window, session)));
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
