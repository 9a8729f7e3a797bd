//! An event, as part of the function that fires it. Those that Rust fires have a function of their own.

use std::sync::Arc;

use super::writer::Writer;
use crate::ir::Type;
use crate::pack::defs::particle::{Child, Event};
use crate::runtime::{Routine, Signal};
use crate::scripts::when;

/// What an event asks of the system.
pub(in crate::particle) enum Action {
    Sound(Arc<str>),
    Child(Child),
    Log(Arc<str>),
}

impl<'a> Writer<'_, 'a, '_> {
    pub fn event(&self, event: &'a Event) {
        self.scripts.metered(&event.sequence).for_each(|part| self.event(part));
        if !event.randomize.is_empty() {
            let drawn = self.random() * event.randomize.iter().map(|choice| choice.0).sum::<f32>();
            self.scripts.metered(&event.randomize).fold(0.0, |from, (weight, choice)| {
                when(drawn.ge(from) & drawn.lt(from + weight), || self.perhaps(|| self.event(choice)));
                from + weight
            });
        }
        self.run(event.expression.as_ref());
        let sound = event.sound.as_ref().map(|name| Action::Sound(name.text.clone()));
        let log = event.log.as_ref().map(|text| Action::Log(text.text.clone()));
        for action in [sound, event.child.clone().map(Action::Child), log].into_iter().flatten() {
            let actions = &mut *self.actions.borrow_mut();
            self.b.call(Routine::Raise(Signal(actions.len() as u32)), &[], Type::Number);
            actions.push(action);
        }
    }
}
