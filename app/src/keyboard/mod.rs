//! The keys that work on every page. They act through the DOM, so a view takes part by its markup:
//! a `.row-link` in a table's row, an `input[type=search]`, a control with a `data-key`.
//!
//! A component with keys of its own calls `prevent_default`, and nothing here then sees them.

mod commands;
mod fuzzy;
mod help;
mod page;
mod palette;
mod places;

use std::time::Duration;

use leptos::ev::{KeyboardEvent, keydown};
use leptos::prelude::*;

pub use page::{command_key, visible};

use self::page::Cursor;
use self::places::{PLACES, Places};
use crate::ui::Dialog;

/// How long `g` waits for its second key.
const CHORD_TIME: Duration = Duration::from_secs(2);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Overlay {
    Palette,
    Help,
}

/// `overlay` is the dialog that is open.
#[component]
pub fn Keyboard(overlay: RwSignal<Option<Overlay>>) -> impl IntoView {
    let places = Places::new();
    let keys = Keys { overlay, places, cursor: Cursor::new(), chord: RwSignal::new(None) };
    Effect::new(move || {
        let listener = window_event_listener(keydown, move |event| {
            if keys.press(&event).is_some() {
                event.prevent_default();
            }
        });
        on_cleanup(move || listener.remove());
    });

    let is = |which| Memo::new(move |_| overlay.get() == Some(which));
    let on_close = move || overlay.set(None);
    view! {
        <Dialog open=is(Overlay::Palette) on_close title="Command palette" class="palette" footer=palette::hints>
            {palette::palette(places, overlay)}
        </Dialog>
        <Dialog open=is(Overlay::Help) on_close title="Keyboard shortcuts" class="help">{help::shortcuts()}</Dialog>
        {move || keys.chord.read().is_some().then(help::chord_hint)}
    }
}

#[derive(Clone, Copy)]
struct Keys {
    overlay: RwSignal<Option<Overlay>>,
    places: Places,
    cursor: Cursor,
    /// Present from `g` to the next key.
    chord: RwSignal<Option<TimeoutHandle>>,
}

impl Keys {
    /// `Some` if the key did something.
    fn press(self, event: &KeyboardEvent) -> Option<()> {
        let key = page::key_of(event)?;
        let is_command = event.ctrl_key() || event.meta_key();
        if is_command && key == "k" && !event.alt_key() && !event.shift_key() {
            let is_open = self.overlay.get_untracked() == Some(Overlay::Palette);
            self.overlay.set((!is_open).then_some(Overlay::Palette));
            return Some(());
        }
        if is_command || event.alt_key() || event.is_composing() || page::is_covered() {
            return None;
        }
        if let Some(timer) = self.chord.try_update(Option::take).flatten() {
            timer.clear();
            let place = PLACES.iter().find(|place| place.key == Some(key.as_str()));
            if let Some(path) = place.and_then(|place| self.places.path(place)) {
                self.places.go(path);
            }
            return Some(());
        }
        if event.default_prevented() {
            return None;
        }
        if let Some(field) = page::field_in_use() {
            return (key == "Escape").then(|| field.blur().unwrap_or_default());
        }
        match key.as_str() {
            "j" => self.cursor.step(1),
            "k" => self.cursor.step(-1),
            // A key that is held down would act on one row after another.
            _ if event.repeat() => None,
            "x" | "X" => page::toggle_row(event),
            "g" => {
                let give_up = move || self.chord.set(None);
                self.chord.set(set_timeout_with_handle(give_up, CHORD_TIME).ok());
                Some(())
            }
            "/" => page::focus_search().or_else(|| self.open(Overlay::Palette)),
            "?" => self.open(Overlay::Help),
            _ => page::use_control(&key),
        }
    }

    fn open(self, overlay: Overlay) -> Option<()> {
        self.overlay.set(Some(overlay));
        Some(())
    }
}
