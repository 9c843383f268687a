//! Carries out the commands that work on the drawing and its selection.

use std::collections::BTreeSet;

use cellwright_engine::project::{self, Element, MachineId, Point};
use egui::{Event, ViewportCommand};

use super::Workspace;
use crate::studio::canvas::clipboard::{self, Pasted};
use crate::studio::canvas::placing;
use crate::studio::document::Command;
use crate::studio::elements;
use crate::studio::floor::actions as on_floor;
use crate::studio::floor::edit::clipboard::Clip;
use crate::studio::request::Request;
use crate::studio::session::{Addition, Session, Tab};
use crate::studio::shell::Action;

impl Workspace {
    pub(super) fn draw(&mut self, action: Action) {
        let session = &self.session;
        if on_floor::takes_over(action, session) {
            let spot = self.canvas.floor.spot.filter(|_| session.tab == Tab::Floor);
            return on_floor::perform(action, session, spot).into_iter().for_each(|request| self.handle(request));
        }
        let edit = |command| Request::Edit(command, None);
        let deletion = || Command::Delete(session.selection.clone());
        let (machine, at) = self.target(self.canvas.spot);
        let request = match action {
            Action::SelectAll => Request::Select(everything_drawn(session)),
            Action::Delete => edit(self.canvas.unlinking(session).unwrap_or_else(deletion)),
            Action::Copy => return self.copy(on_floor::copy(session)),
            Action::Cut => {
                self.copy(on_floor::cut(session));
                edit(deletion())
            }
            Action::Paste => {
                self.paste_spot = self.canvas.spot;
                return self.window.send_viewport_cmd(ViewportCommand::RequestPaste);
            }
            Action::Duplicate => return self.take_in(clipboard::duplicate(&session.document, &session.selection)),
            Action::Rename if self.canvas.edit_in_place(session) => return,
            Action::Rename => Request::FocusInspector,
            Action::AddState => Request::Add(Addition::State(machine, at)),
            Action::AddNote => Request::Add(Addition::Note(machine, at)),
            Action::AddLoop if let Some((machine, from)) = selected_state(session) => {
                Request::Add(Addition::Transition { machine, from, to: from })
            }
            Action::AddTemplate => Request::Add(Addition::Template),
            Action::AddSharedVariable => Request::Add(Addition::Variable(MachineId::Environment)),
            Action::ToggleInitial => edit(placing::toggled(session, |state| &mut state.initial)),
            Action::ToggleFinal => edit(placing::toggled(session, |state| &mut state.is_final)),
            Action::Straighten => edit(placing::straightened(session)),
            Action::Align(alignment) => edit(placing::aligned(session, alignment)),
            Action::Paint(colour) => edit(placing::coloured(session, colour)),
            _ => return,
        };
        self.handle(request);
    }

    /// The window turns the clipboard's keys into events of their own.
    pub(super) fn take_clipboard_events(&mut self, requests: &mut Vec<Request>) {
        let has_dialog = self.window.memory(|memory| memory.top_modal_layer().is_some());
        if has_dialog || self.window.text_edit_focused() || self.window.dragged_id().is_some() {
            return;
        }
        for event in self.window.input(|input| input.events.clone()) {
            match event {
                Event::Copy => requests.push(Request::Do(Action::Copy)),
                Event::Cut => requests.push(Request::Do(Action::Cut)),
                Event::Paste(text) if self.session.is_editable() => self.paste(&text),
                _ => {}
            }
        }
    }

    fn copy(&self, of_floor: Option<Clip>) {
        let mut clip = clipboard::copy(&self.session.document, &self.session.selection);
        if let Some(Clip { floor, configurations }) = of_floor {
            (clip.floor, clip.configurations) = (Some(floor), configurations);
        }
        self.window.copy_text(project::write(&clip, None));
    }

    fn paste(&mut self, text: &str) {
        let spot = self.paste_spot.take().or(self.canvas.spot);
        let (machine, at) = self.target(spot);
        match project::read(text) {
            Ok(mut clip) => {
                let configurations = std::mem::take(&mut clip.configurations);
                let floor = clip.floor.take().map(|floor| Clip { floor, configurations });
                self.take_in(clipboard::paste(&self.session.document, clip, machine, at));
                let spot = self.canvas.floor.spot.filter(|_| self.session.tab == Tab::Floor);
                let requests = floor.map(|floor| on_floor::paste(&self.session, floor, spot));
                requests.into_iter().flatten().for_each(|request| self.session.handle(request));
            }
            Err(_) => self.notice = Some("The clipboard holds no part of a project."),
        }
        self.window.request_repaint();
    }

    fn take_in(&mut self, Pasted { project, added }: Pasted) {
        self.session.handle(Request::Edit(Command::Become(Box::new(project)), None));
        self.canvas.wanted = added.first().copied();
        self.session.selection = added;
    }

    /// Where something new goes: under the pointer, or else into the machine that the user is working on.
    fn target(&self, spot: Option<(MachineId, Point)>) -> (MachineId, Option<Point>) {
        let session = &self.session;
        let of_tab = if let Tab::Machine(id) = session.tab { Some(id) } else { None };
        let selected = session.selection.iter().find_map(|element| elements::machine_of(*element));
        let last = session.project().machines().last().map_or(MachineId::Environment, |(id, _)| id);
        spot.map_or((of_tab.or(selected).unwrap_or(last), None), |(id, at)| (id, Some(at)))
    }
}

fn selected_state(session: &Session) -> Option<(MachineId, usize)> {
    session
        .selection
        .iter()
        .find_map(|element| if let Element::State(id, index) = *element { Some((id, index)) } else { None })
}

fn everything_drawn(session: &Session) -> BTreeSet<Element> {
    let shown = session.project().machines().filter(|(id, _)| session.tab.shows(*id));
    shown.flat_map(|(id, machine)| elements::drawn(id, machine)).collect()
}
