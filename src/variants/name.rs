//! A name that the user gives to `-k` or `compare`. It stands for all variants that have its parts.

/// Reads like `HEAD:new.cl:blur[TILE=8,n=1024]@1`, and only `blur` is needed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct VariantName {
    /// The revision and the file.
    pub origin: Option<String>,
    pub template: String,
    /// What stands between the brackets.
    pub params: Option<String>,
    pub device: Option<usize>,
}

impl VariantName {
    /// `None` if no variant could have such a name. Spaces do not count.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.replace(' ', "");
        let numbered = text.rsplit_once('@').and_then(|(rest, index)| Some((rest, index.parse().ok()?)));
        let rest = numbered.map_or(text.as_str(), |(rest, _)| rest);
        // A file's name may hold brackets too, and a value may hold anything.
        let opens_params = |&(at, _): &(usize, &str)| {
            rest.ends_with(']') && rest[at + 1..].split_once('=').is_some_and(|(name, _)| is_word(name))
        };
        let (rest, params) = match rest.match_indices('[').find(opens_params) {
            Some((at, _)) => (&rest[..at], Some(rest[at + 1..rest.len() - 1].to_owned())),
            None => (rest, None),
        };
        let (origin, template) = match rest.rsplit_once(':') {
            Some((origin, _)) if origin.is_empty() || origin.ends_with(':') => return None,
            Some((origin, template)) => (Some(origin.to_owned()), template),
            None => (None, rest),
        };
        let device = numbered.map(|(_, index)| index);
        is_word(template).then(|| Self { origin, template: template.to_owned(), params, device })
    }

    /// The name before each `=` between its brackets.
    pub fn param_names(&self) -> impl Iterator<Item = &str> {
        let parts = self.params.iter().flat_map(|params| params.split(','));
        parts.filter_map(|part| Some(part.split_once('=')?.0)).filter(|name| is_word(name))
    }

    /// Whether one variant could answer to both.
    pub fn overlaps(&self, other: &Self) -> bool {
        // The longer one goes on with the problem's size.
        let starts =
            |a: &str, b: &str| a.strip_prefix(b).is_some_and(|rest| rest.is_empty() || rest.starts_with(','));
        self.template == other.template
            && self.origin.as_ref().zip(other.origin.as_ref()).is_none_or(|(a, b)| a == b)
            && self.device.zip(other.device).is_none_or(|(a, b)| a == b)
            && self
                .params
                .as_ref()
                .zip(other.params.as_ref())
                .is_none_or(|(a, b)| starts(a, b) || starts(b, a))
    }
}

fn is_word(text: &str) -> bool {
    !text.is_empty() && !text.contains(['[', ']', '@', ':', ',', '=', '(', '\''])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_part_is_found_whatever_the_others_hold() {
        let name = VariantName::parse("HEAD@{1}:a[1].cl:two-pass[C=':', D='@']@12").unwrap();
        assert_eq!(name.origin.as_deref(), Some("HEAD@{1}:a[1].cl"));
        assert_eq!((name.template.as_str(), name.device), ("two-pass", Some(12)));
        assert_eq!(name.param_names().collect::<Vec<_>>(), ["C", "D"]);
    }

    #[test]
    fn what_no_variant_could_be_called_is_no_name() {
        for text in
            ["bad@", "bad@x", "@1", ":a", "a:", "a::b", "a[", "a[]", "a[8]", "a[T=8", "a[T=8]x", "a@1@2"]
        {
            assert_eq!(VariantName::parse(text), None, "{text}");
        }
    }

    #[test]
    fn names_overlap_unless_a_part_that_both_have_differs() {
        let overlap = |a, b| VariantName::parse(a).unwrap().overlaps(&VariantName::parse(b).unwrap());
        assert!(overlap("a", "HEAD:a[T=1]@0") && overlap("a[T=1,n=2]", "a[T=1]") && overlap("a@1", "k.cl:a"));
        assert!(!overlap("a", "b") && !overlap("a[T=1]", "a[T=16]") && !overlap("a@0", "a@1"));
    }
}
