//! What tells one variant from all others, in this run and in later ones.

use std::fmt;
use std::hash::{Hash, Hasher};

use super::name::VariantName;
use crate::lang::expr::Value;
use crate::text::human;

/// The value that a sweep or a scale takes. Two are equal if they read the same.
#[derive(Clone, Debug)]
pub struct Param {
    pub name: String,
    pub value: Value,
    pub is_scale: bool,
    /// The value without spaces.
    spelling: String,
}

impl Param {
    pub fn new(name: &str, value: Value, is_scale: bool) -> Self {
        Self { name: name.to_owned(), spelling: value.spelling(), value, is_scale }
    }
}

impl PartialEq for Param {
    fn eq(&self, other: &Self) -> bool {
        (&self.name, &self.spelling) == (&other.name, &other.spelling)
    }
}

impl Eq for Param {}

impl Hash for Param {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.name, &self.spelling).hash(state);
    }
}

impl fmt::Display for Param {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}={}", self.name, self.spelling)
    }
}

/// Reads like `HEAD:new.cl:blur[TILE=8,n=1024]@1`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct VariantKey {
    pub revision: Option<String>,
    /// Only where several files are compared.
    pub file: Option<String>,
    /// The kernel or `variant` section.
    pub template: String,
    /// The swept values, then the scaled ones.
    pub params: Vec<Param>,
    /// Only where several devices are compared.
    pub device: Option<usize>,
}

impl VariantKey {
    /// The problem size: the values from `scale`.
    pub fn size(&self) -> &[Param] {
        &self.params[self.params.partition_point(|param| !param.is_scale)..]
    }

    /// Whether it is a point of a sweep.
    pub fn is_swept(&self) -> bool {
        self.params.len() > self.size().len()
    }

    /// What its variants at all problem sizes have in common.
    pub fn without_size(&self) -> Self {
        Self { params: self.params.iter().filter(|param| !param.is_scale).cloned().collect(), ..self.clone() }
    }

    /// What its variants in all revisions, files and devices have in common.
    pub fn without_place(&self) -> Self {
        Self { template: self.template.clone(), params: self.params.clone(), ..Self::default() }
    }

    /// Whether a name that the user gave to `-k` or `compare` means this variant.
    pub fn answers_to(&self, name: &str) -> bool {
        VariantName::parse(name).is_some_and(|name| self.has_parts_of(&name))
    }

    pub(super) fn has_parts_of(&self, name: &VariantName) -> bool {
        let swept = &self.params[..self.params.len() - self.size().len()];
        let spells =
            |text: &String| [&self.params[..], swept].iter().any(|params| human::join(*params, ",") == *text);
        name.template == self.template
            && (name.origin.is_none() || name.origin == self.origin())
            && (name.device.is_none() || name.device == self.device)
            && name.params.as_ref().is_none_or(spells)
    }

    /// Its revision and its file, as a name spells them.
    pub(super) fn origin(&self) -> Option<String> {
        let origin = human::join(self.revision.iter().chain(&self.file), ":").replace(' ', "");
        (!origin.is_empty()).then_some(origin)
    }
}

impl fmt::Display for VariantKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for prefix in self.revision.iter().chain(&self.file) {
            write!(f, "{prefix}:")?;
        }
        f.write_str(&self.template)?;
        if !self.params.is_empty() {
            write!(f, "[{}]", human::join(&self.params, ","))?;
        }
        match self.device {
            Some(index) => write!(f, "@{index}"),
            None => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn key() -> VariantKey {
        VariantKey {
            revision: Some("HEAD".into()),
            file: Some("my k.cl".into()),
            template: "blur".into(),
            params: vec![
                Param::new("T", Value::Word("unsigned int".into()), false),
                Param::new("n", Value::Number(8usize.into()), true),
            ],
            device: Some(1),
        }
    }

    #[test]
    fn a_name_has_every_part() {
        assert_eq!(key().to_string(), "HEAD:my k.cl:blur[T=unsignedint,n=8]@1");
        assert_eq!(key().without_size().to_string(), "HEAD:my k.cl:blur[T=unsignedint]@1");
    }

    #[test]
    fn a_user_may_leave_out_the_place_the_size_or_all_values() {
        for name in ["blur", "blur[T=unsigned int]", "blur[T=unsignedint, n=8]", "HEAD:my k.cl:blur"] {
            assert!(key().answers_to(name), "{name}");
        }
        for name in ["blur@1", "blur[T=unsigned int]@1", "HEAD:my k.cl:blur[T=unsigned int]"] {
            assert!(key().answers_to(name), "{name}");
        }
        for name in ["blu", "blur[n=8]", "HEAD", "blur@0", "blur@", "other.cl:blur"] {
            assert!(!key().answers_to(name), "{name}");
        }
    }
}
