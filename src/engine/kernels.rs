//! The forms of one function of a program that can run.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock};

use super::scheduler::lock;
use crate::backend::{Kernel, Reason, Target};
use crate::interp::{VectorInterpreter, Width};
use crate::ir::plan::Order;
use crate::ir::{Function, Plan};
use crate::runtime::Layout;

/// Where machine code for one shape goes.
#[derive(Default)]
pub(super) struct Native {
    pub made: OnceLock<Result<Arc<dyn Kernel>, Box<Reason>>>,
    /// An evaluation has asked for it.
    pub is_queued: AtomicBool,
    /// Some thread is making it, or has.
    pub is_claimed: AtomicBool,
}

impl Native {
    /// Gives whether this thread is the one to make it.
    pub fn claim(&self) -> bool {
        !self.is_claimed.swap(true, Relaxed)
    }
}

/// How a function runs on batches.
pub(super) struct Batching {
    /// The order that the plan keeps.
    pub order: Order,
    /// The order as it was last worked out, if variables have been published since the plan was made.
    later_order: Mutex<Option<Box<Order>>>,
    /// `None` if it has no plan, so that entities run one by one.
    pub interpreter: Option<VectorInterpreter>,
}

/// Each part is made when it is first needed.
#[derive(Default)]
pub(super) struct Kernels {
    pub batching: OnceLock<Box<Batching>>,
    /// By shape.
    pub native: [Native; 2],
}

impl Batching {
    pub fn new(function: &Arc<Function>, layout: &Layout, target: Target) -> Self {
        let order = Order::of(function, layout);
        let interpret = |plan| VectorInterpreter::new(plan, Width::of(target));
        Batching {
            interpreter: Plan::new(function, &order).map(interpret),
            order,
            later_order: Mutex::default(),
        }
    }

    /// Asks how entities depend on each other with the variables that are public now.
    #[cold]
    pub fn ask_later_order(
        &self,
        function: &Function,
        layout: &Layout,
        ask: impl FnOnce(&Order) -> bool,
    ) -> bool {
        let later = &mut *lock(&self.later_order);
        later.take_if(|order| !order.is_current(layout));
        ask(later.get_or_insert_with(|| Box::new(Order::of(function, layout))))
    }
}
