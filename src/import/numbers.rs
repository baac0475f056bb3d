//! Numbers as exporters print them.

/// As Microsoft's C libraries print NaN and infinity: `-nan(ind)`, `1.#QNAN0`, `-1.#IND00`, `1.#INF`.
pub fn is_windows_nan(word: &str) -> bool {
    word.ends_with(')') && word.to_ascii_lowercase().contains("nan(") || word.trim_start_matches('-').starts_with("1.#")
}
