//! Light or dark: the system's choice, until the user makes one.

use gloo::utils::{document_element, window};

const THEME_KEY: &str = "offlink-theme";

fn apply(theme: &str) {
    let _ = document_element().set_attribute("data-theme", theme);
}

pub fn restore_theme() {
    if let Some(theme) =
        window().local_storage().ok().flatten().and_then(|storage| storage.get_item(THEME_KEY).ok()?)
    {
        apply(&theme);
    }
}

pub fn toggle_theme() {
    let system_is_dark = window()
        .match_media("(prefers-color-scheme: dark)")
        .ok()
        .flatten()
        .is_some_and(|query| query.matches());
    let is_dark =
        document_element().get_attribute("data-theme").map_or(system_is_dark, |theme| theme == "dark");
    let theme = if is_dark { "light" } else { "dark" };
    apply(theme);
    if let Ok(Some(storage)) = window().local_storage() {
        // Back at the system's theme, the page follows the system again.
        let _ = if is_dark == system_is_dark {
            storage.set_item(THEME_KEY, theme)
        } else {
            storage.remove_item(THEME_KEY)
        };
    }
}
