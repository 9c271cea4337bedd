//! Finds out whether the terminal takes real pixels.

use ratatui_image::picker::ProtocolType;

use crate::files::config::Pictures;

/// Told from the environment. Asking the terminal would hold up the first frame and swallow keys.
fn protocol_of(variable: impl Fn(&str) -> String) -> Option<ProtocolType> {
    let names = format!("{} {}", variable("TERM"), variable("TERM_PROGRAM")).to_lowercase();
    let is = |known: &[&str]| known.iter().any(|name| names.contains(name));
    match () {
        () if is(&["tmux", "screen"]) => None,
        () if is(&["kitty", "ghostty"]) => Some(ProtocolType::Kitty),
        () if is(&["iterm", "wezterm", "mintty"]) => Some(ProtocolType::Iterm2),
        () if is(&["foot", "mlterm", "contour"]) => Some(ProtocolType::Sixel),
        () => None,
    }
}

pub fn detect(choice: Pictures) -> Option<ProtocolType> {
    match choice {
        Pictures::Auto => protocol_of(|name| std::env::var(name).unwrap_or_default()),
        Pictures::Blocks => None,
        Pictures::Kitty => Some(ProtocolType::Kitty),
        Pictures::Iterm2 => Some(ProtocolType::Iterm2),
        Pictures::Sixel => Some(ProtocolType::Sixel),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_multiplexer_hides_the_terminals_pixels() {
        let of = |term: &str, program: &str| {
            protocol_of(|name| if name == "TERM" { term } else { program }.to_owned())
        };
        assert_eq!(
            [of("xterm-kitty", ""), of("tmux-256color", "WezTerm"), of("xterm-256color", "")],
            [Some(ProtocolType::Kitty), None, None]
        );
    }
}
