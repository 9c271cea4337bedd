//! Puts a replay's events into the terms of the results.

use std::rc::Rc;
use std::sync::Arc;

use foldhash::HashMap;

use crate::analysis::replay::{AccessSite, ArrayId, Event, Items, Place, Replay, Site, SiteId, WorkItem};
use crate::analysis::replay::{Memory, types};
use crate::data::Type;
use crate::diagnostic::Location;
use crate::results::debug::{Cell, Item, LaunchInfo, Value};
use crate::source::syntax::{self, TypeId};

/// It keeps what it has looked up, as most events are like earlier ones.
pub struct Describer<'a> {
    pub replay: &'a Replay,
    memories: HashMap<(ArrayId, usize), Rc<Memory>>,
    locations: HashMap<SiteId, Location>,
    types: HashMap<TypeId, Option<Type>>,
}

/// `None` for an event that is no access.
pub fn access<'a>(replay: &'a Replay, event: &Event) -> Option<&'a AccessSite> {
    replay.access_at(event.site)
}

/// Whether the whole group has met there. An async copy is only started.
pub fn is_barrier(replay: &Replay, site: SiteId) -> bool {
    matches!(replay.sites[site], Site::Barrier(call) if !replay.tree().token(call).text.starts_with("async"))
}

impl<'a> Describer<'a> {
    pub fn new(replay: &'a Replay) -> Self {
        Self {
            replay,
            memories: HashMap::default(),
            locations: HashMap::default(),
            types: HashMap::default(),
        }
    }

    pub fn launch(&self, position: usize) -> Arc<LaunchInfo> {
        let pipeline = &self.replay.pipeline;
        let launch = &pipeline.launches[position];
        Arc::new(LaunchInfo {
            position,
            of: pipeline.launches.len(),
            kernel: launch.kernel.clone(),
            is_setup: position < pipeline.first_timed,
            global: launch.global.clone(),
            local: pipeline.grid(position).group_size[..launch.global.len()].to_vec(),
        })
    }

    pub fn item(&self, item: WorkItem) -> Item {
        self.replay.pipeline.item(item)
    }

    pub fn items(&self, Items { launch, group, items }: &Items) -> Vec<Item> {
        items.clone().map(|item| self.item(WorkItem { launch: *launch, group: *group, item })).collect()
    }

    pub fn memory(&mut self, array: ArrayId, launch: usize) -> Rc<Memory> {
        self.memories
            .entry((array, launch))
            .or_insert_with(|| Memory::of(self.replay, array, launch).into())
            .clone()
    }

    pub fn locate(&mut self, site: SiteId, access: &AccessSite) -> Location {
        self.locations.entry(site).or_insert_with(|| self.replay.locate(access.expr)).clone()
    }

    /// What an access has read or written, as far as that lies `within` a place.
    pub fn accessed(&mut self, event: &Event, access: &AccessSite, within: Option<Place>) -> (Cell, Value) {
        let tree = self.replay.tree();
        let pixel = tree.accesses_by(access.expr).find_map(|own| own.pixel).map(|lane| Type::of(lane, 4));
        let (cell, ty, skipped) = match event.place {
            Some(place) => {
                let (own, bounds) =
                    (place.bytes(), within.filter(|_| pixel.is_none()).unwrap_or(place).bytes());
                let bytes = own.start.max(bounds.start)..own.end.min(bounds.end);
                let (cell, ty) = self.memory(place.array, event.by.launch).part(bytes.clone());
                (cell, pixel.or(Some(ty)), (bytes.start - own.start) as usize)
            }
            None => {
                let text = tree.text(access.expr);
                let holder = tree.parts(access.expr).find(|&part| tree.as_variable(part).is_some());
                let array = holder.map_or("?", |holder| tree.token(holder).spelling()).into();
                let label = crate::source::spell(text.iter().copied());
                let ty = pixel.or_else(|| self.data_type(tree.expr(access.expr).ty));
                (Cell { array, index: None, label, is_local: false }, ty, 0)
            }
        };
        let value = match event.is_held_back {
            true => Value::OutOfBounds,
            false => data(ty, event.value.get(skipped..).unwrap_or_default()),
        };
        (cell, value)
    }

    /// That of a variable which has been set, or of a probe. The parser takes it to have this type.
    pub fn value(&mut self, event: &Event, ty: TypeId) -> Value {
        let is_pointer = match self.replay.tree().types.get(ty) {
            syntax::Type::Pointer(..) => true,
            // One that is no variable is taken for a pointer, which leaves fewer bytes.
            syntax::Type::Array(..) => {
                event.value.len() == 1 && self.replay.tree().types.size_of(ty) != Some(1)
            }
            _ => false,
        };
        match (event.place, event.probed_type()) {
            (Some(place), None) => self.memory(place.array, event.by.launch).pointer(place.offset),
            (None, None) if is_pointer && event.value == [1] => Value::Null,
            (None, None) if is_pointer => Value::Unknown,
            (_, probed) => data(probed.or_else(|| self.data_type(ty)), event.value),
        }
    }

    fn data_type(&mut self, id: TypeId) -> Option<Type> {
        self.types.entry(id).or_insert_with(|| types::data_type(self.replay.tree(), id)).clone()
    }
}

fn data(ty: Option<Type>, bytes: &[u8]) -> Value {
    match ty {
        Some(ty) if !bytes.is_empty() => {
            Value::Data { bytes: bytes[..bytes.len().min(ty.size())].to_vec(), ty }
        }
        _ => Value::Unknown,
    }
}
