//! One function of a program, and the forms of it that can run.

use std::sync::atomic::AtomicBool;
use std::sync::{Arc, OnceLock};

use crate::backend::{Kernel, Reason, Shape, Target};
use crate::interp::{Interpreter, VectorInterpreter, Width};
use crate::ir::plan::Order;
use crate::ir::{Function, Plan};
use crate::runtime::Layout;

/// Where machine code for one shape goes.
#[derive(Default)]
pub(super) struct Native {
    pub made: OnceLock<Result<Arc<dyn Kernel>, Reason>>,
    /// The background thread has been asked for it.
    pub is_queued: AtomicBool,
    /// Some thread is making it, or has.
    pub is_claimed: AtomicBool,
}

/// How a function runs on batches.
pub(super) struct Batching {
    pub order: Order,
    /// `None` if it has no plan, so that entities run one by one.
    pub interpreter: Option<VectorInterpreter>,
}

pub(super) struct Code {
    pub function: Arc<Function>,
    batching: OnceLock<Box<Batching>>,
    /// By shape.
    native: [Native; 2],
}

impl Code {
    pub fn new(function: Function) -> Self {
        Self { function: Arc::new(function), batching: OnceLock::new(), native: Default::default() }
    }

    #[inline]
    pub fn native(&self, shape: Shape) -> &Native {
        &self.native[shape as usize]
    }

    #[inline]
    pub fn batching(&self, layout: &Layout, target: Target) -> &Batching {
        self.batching.get_or_init(|| Box::new(Batching::new(&self.function, layout, target)))
    }

    /// What runs in `shape` where there is no machine code, and what machine code is made from.
    pub fn interpreter(&self, shape: Shape, layout: &Layout, target: Target) -> Option<Interpreter> {
        match shape {
            Shape::Scalar => Some(Interpreter::Scalar(self.function.clone())),
            Shape::Vector => self.batching(layout, target).interpreter.clone().map(Interpreter::Vector),
        }
    }
}

impl Batching {
    pub fn new(function: &Arc<Function>, layout: &Layout, target: Target) -> Self {
        let order = Order::of(function, layout);
        let interpret = |plan| VectorInterpreter { plan: Arc::new(plan), width: Width::of(target) };
        Batching { interpreter: Plan::new(function, &order).map(interpret), order }
    }
}
