//! The steps of a trace, in eight bytes each.

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use brahms_model::ir::Time;
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use serde::de::{SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::trace::{Step, style};

/// A run says the same few things again and again, at different times. Copies share one list.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Steps(Arc<List>);

#[derive(Clone, Debug, Default)]
struct List {
    /// Each with no seconds, unless those are too many for a code; and how long its line is, once that is asked.
    forms: IndexMap<Step, Option<usize>, FxBuildHasher>,
    /// An index into `forms`, and the seconds to add.
    codes: Vec<(u32, u32)>,
}

impl Steps {
    pub fn len(&self) -> usize {
        self.0.codes.len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn get(&self, index: usize) -> Option<Cow<'_, Step>> {
        let &(form, seconds) = self.0.codes.get(index)?;
        let mut step = Cow::Borrowed(self.0.forms.get_index(form as usize)?.0);
        if seconds > 0 {
            *step.to_mut().seconds()? = seconds.into();
        }
        Some(step)
    }

    pub fn iter(&self) -> impl Iterator<Item = Cow<'_, Step>> {
        (0..self.len()).filter_map(|index| self.get(index))
    }

    /// Whether there is such a step, and it begins no round or turn.
    pub(crate) fn is_choice(&self, index: usize) -> bool {
        let form = self.0.codes.get(index).and_then(|&(form, _)| self.0.forms.get_index(form as usize));
        form.is_some_and(|(form, _)| !matches!(form, Step::Think(_) | Step::Finish(_) | Step::Turn(_)))
    }

    pub fn push(&mut self, mut step: Step) {
        let list = Arc::make_mut(&mut self.0);
        let seconds =
            step.seconds().and_then(|seconds| u32::try_from(*seconds).ok().inspect(|_| *seconds = 0));
        let form = list.forms.entry(step);
        list.codes.push((form.index() as u32, seconds.unwrap_or(0)));
        form.or_default();
    }

    /// The same. It gives how many bytes that adds to the text of a trace.
    pub fn push_line(&mut self, step: Step) -> usize {
        self.push(step);
        let list = Arc::make_mut(&mut self.0);
        let (form, seconds) = list.codes[list.codes.len() - 1];
        let (form, length) = list.forms.get_index_mut(form as usize).expect("it has just been added");
        let length = length.get_or_insert_with(|| {
            let text = ron::ser::to_string_pretty(form, style().compact_arrays(true));
            "    ,\n".len() + text.expect("a step is plain data").len()
        });
        *length + seconds.checked_ilog10().unwrap_or(0) as usize
    }
}

impl Step {
    fn seconds(&mut self) -> Option<&mut Time> {
        match self {
            Self::Think(seconds) | Self::Finish(seconds) | Self::Duration(_, seconds) => Some(seconds),
            _ => None,
        }
    }
}

/// Forms are numbered as they first come, so the same steps make the same list.
impl PartialEq for List {
    fn eq(&self, other: &Self) -> bool {
        self.codes == other.codes && self.forms.keys().eq(other.forms.keys())
    }
}

impl Eq for List {}

impl FromIterator<Step> for Steps {
    fn from_iter<I: IntoIterator<Item = Step>>(all: I) -> Self {
        let mut steps = Self::default();
        all.into_iter().for_each(|step| steps.push(step));
        steps
    }
}

impl Serialize for Steps {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq((0..self.len()).map(|index| self.get(index).expect("it is within the list")))
    }
}

impl<'de> Deserialize<'de> for Steps {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(Self::default())
    }
}

impl<'de> Visitor<'de> for Steps {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a sequence")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut steps: A) -> Result<Self, A::Error> {
        std::iter::from_fn(|| steps.next_element().transpose()).collect()
    }
}
