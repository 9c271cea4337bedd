//! What the flags and the config file choose for the UI. The terminal settles what they leave open.

use ratatui_image::picker::ProtocolType;

use super::palette::Palette;
use super::state::State;
use super::terminal_info::TerminalInfo;
use super::theme::{self, Theme};
use crate::diagnostic::Result;
use crate::files::config::{Config, Pictures};

pub struct Options {
    pub theme: Option<String>,
    pub poll: bool,
    pub config: Config,
}

impl Options {
    fn chosen_theme(&self) -> Option<&str> {
        self.theme.as_deref().or(self.config.theme.as_deref())
    }

    pub(super) fn first_theme(&self) -> Result<Theme> {
        Theme::load(self.chosen_theme().unwrap_or(theme::DEFAULT))
    }

    pub(super) fn fit_look(&self, state: &mut State, terminal: &TerminalInfo) -> Result<()> {
        // `TERM=xterm` promises 16 colours, but a terminal that is new enough to tell its name takes any.
        if state.palette != Palette::None && terminal.name.is_some() {
            state.palette = Palette::Full;
        }
        state.pixels = match self.config.pictures {
            _ if state.palette == Palette::None => None,
            Pictures::Auto => terminal.pixels(),
            Pictures::Blocks => None,
            Pictures::Kitty => Some(ProtocolType::Kitty),
            Pictures::Iterm2 => Some(ProtocolType::Iterm2),
            Pictures::Sixel => Some(ProtocolType::Sixel),
        };
        let is_chosen = self.chosen_theme().is_some() || state.theme.name != theme::DEFAULT;
        if terminal.is_light && !is_chosen && state.palette != Palette::Sixteen {
            state.theme = Theme::load(theme::ON_WHITE)?;
        }
        Ok(())
    }
}
