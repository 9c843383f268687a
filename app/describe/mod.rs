//! Results as plain text and as JSON, wherever they are shown.

pub mod details;
pub mod evidence;
pub mod traces;

/// When a config-setting allows its action.
pub fn condition(guard: &str) -> String {
    match guard {
        "true" => "always".to_owned(),
        "false" => "never".to_owned(),
        _ => format!("only when {guard}"),
    }
}
