//! A sweep with a value after it in its section: a run takes the value, and a tune searches the sweep.

use std::sync::Arc;

use super::scope::{Definition, DefinitionKind};
use super::{Script, Section};

impl Section {
    /// The sweep that a `let` or `define` of this section has kept one value of.
    fn sweep_before(&self, value: &Definition) -> Option<&Arc<Definition>> {
        let is_plain = !value.is_swept && !value.is_scale() && value.uses().all(|name| name != value.name());
        let mut earlier = self.scope.definitions.iter().filter(|own| own.at.line < value.at.line);
        earlier
            .rfind(|own| own.name() == value.name())
            .filter(|own| is_plain && own.is_swept && !own.is_scale())
    }
}

impl Script {
    /// With each kept value as the first of its sweep.
    pub fn reopened(&self) -> Self {
        let mut script = self.clone();
        for (section, old) in script.sections.iter_mut().zip(&self.sections) {
            let mut moved = Vec::new();
            for value in &mut section.scope.definitions {
                let Some(sweep) = old.sweep_before(value) else { continue };
                moved.push(sweep);
                let is_macro = [sweep.kind, value.kind].contains(&DefinitionKind::Define);
                *value = Arc::new(Definition {
                    kind: if is_macro { DefinitionKind::Define } else { DefinitionKind::Let },
                    name: value.name.clone(),
                    values: [&value.values[..], &sweep.values].concat(),
                    at: sweep.at.clone(),
                    ..**sweep
                });
            }
            // A sweep like `n in n, 2 * n` must still mean the `n` before it.
            section.scope.definitions.retain(|own| !moved.iter().any(|sweep| Arc::ptr_eq(own, sweep)));
        }
        script
    }
}
