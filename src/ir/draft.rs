//! The state of an open function: its blocks, their dominators, and the values that are known.
//!
//! Blocks are entered in their final order, each after all its forward edges, so the dominator tree
//! is known at every step. A remembered value is reused only if its block dominates the current one.
//! That one rule also forwards stores: any store that could come between a remembered value and
//! here was built between the two, and has replaced it.

use std::hash::{Hash, Hasher};

use hashbrown::HashMap;
use hashbrown::hash_map::Entry;
use smallvec::SmallVec;

use super::function::type_of;
use super::*;
use crate::runtime::{Meter, SlotId, Word};

#[derive(Clone, Copy, Default)]
pub(super) struct Block {
    /// The edges into it so far.
    pub edges: u32,
    dominator: BlockId,
    depth: u32,
    /// What every edge passes, if they agree.
    pub passed: Option<Operand>,
    boxed: bool,
    label: ValueId,
}

/// An operation with its operands, packed so that hashing and comparing take few steps.
#[derive(PartialEq, Eq)]
struct Key(Op, [u64; 3]);

impl Key {
    #[inline(always)]
    fn new(op: Op, args: [Operand; 3]) -> Key {
        Key(op, args.map(|arg| u64::from(arg.value.0) | u64::from(arg.constant.0) << 32))
    }
}

impl Hash for Key {
    #[inline(always)]
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        hasher.write_u128(u128::from(self.1[0]) << 64 | u128::from(self.1[1]));
        hasher.write_u64(self.1[2]);
        self.0.hash(hasher);
    }
}

/// A value that need not be computed or loaded again.
#[derive(Clone, Copy)]
struct Known {
    operand: Operand,
    block: BlockId,
    /// How many instructions there were when it was learnt.
    when: u32,
}

impl Known {
    fn holds(&self, since: u32, blocks: &[Block], path: &[BlockId]) -> bool {
        self.when >= since && is_on_path(self.block, blocks, path)
    }
}

fn is_on_path(block: BlockId, blocks: &[Block], path: &[BlockId]) -> bool {
    path.get(blocks[block.index()].depth as usize) == Some(&block)
}

#[derive(Clone, Copy)]
pub(super) struct Local {
    pub ty: Type,
    /// Its last store, while no load has read that from memory.
    pub unread_store: Option<(ValueId, BlockId)>,
}

pub(super) struct Draft {
    pub tier: Tier,
    pub insts: Vec<Inst>,
    pub sites: Vec<CallSite>,
    pub tables: Vec<Box<[Word]>>,
    pub has_loop: bool,
    pub locals: Vec<Local>,
    pub blocks: SmallVec<Block, 4>,
    /// The current block's dominators, from the entry down to itself.
    path: SmallVec<BlockId, 8>,
    /// If not, instructions are dropped until a block with an edge is entered.
    pub reachable: bool,
    known: HashMap<Key, Known>,
    pub pure_sites: HashMap<CallSite, SiteId>,
    pub table_ids: HashMap<Box<[Word]>, TableId>,
    pub meter: Meter,
    /// What was learnt of slots, or of locals, before this many instructions no longer holds.
    pub slots_since: u32,
    pub locals_since: u32,
    pub first_budget: Option<u32>,
    /// Where to fill the latest budget, and with what, if anything spends from it.
    pub unused_budget: Option<(ValueId, u32)>,
}

pub(super) const NO_ARGS: [Operand; 3] = [Operand::ZERO; 3];

impl Draft {
    pub fn new(tier: Tier, size: usize, meter: Meter) -> Self {
        let mut draft = Draft {
            tier,
            insts: Vec::with_capacity(size + 2),
            sites: Vec::new(),
            tables: Vec::new(),
            has_loop: false,
            locals: Vec::new(),
            blocks: SmallVec::from([Block::default()]),
            path: SmallVec::from([BlockId(0)]),
            reachable: true,
            known: HashMap::with_capacity(size.min(256)),
            pure_sites: HashMap::new(),
            table_ids: HashMap::new(),
            meter,
            slots_since: 0,
            locals_since: 0,
            first_budget: None,
            unused_budget: None,
        };
        draft.insts.push(Inst::new(Op::Label, NO_ARGS, Type::Number));
        draft
    }

    pub fn type_of(&self, operand: Operand) -> Type {
        type_of(&self.insts, operand)
    }

    pub fn label_of(&self, block: BlockId) -> ValueId {
        self.blocks[block.index()].label
    }

    pub fn local_count(&self) -> usize {
        self.locals.len()
    }

    pub fn current(&self) -> BlockId {
        self.path[self.path.len() - 1]
    }

    fn dominates_here(&self, block: BlockId) -> bool {
        is_on_path(block, &self.blocks, &self.path)
    }

    pub fn push(&mut self, op: Op, args: [Operand; 3], ty: Type) -> Operand {
        if !self.meter.count(1) || !self.reachable {
            return Operand::ZERO;
        }
        self.insts.push(Inst::new(op, args, ty));
        Operand::of(ValueId(self.insts.len() as u32 - 1))
    }

    pub fn recall(&self, op: Op, args: [Operand; 3], since: u32) -> Option<Operand> {
        let known = self.known.get(&Key::new(op, args))?;
        known.holds(since, &self.blocks, &self.path).then_some(known.operand)
    }

    pub fn remember(&mut self, op: Op, args: [Operand; 3], operand: Operand) {
        if self.tier != Tier::Plain && self.reachable && !self.meter.is_spent() {
            self.known.insert(
                Key::new(op, args),
                Known { operand, block: self.current(), when: self.insts.len() as u32 },
            );
        }
    }

    /// Adds an instruction unless its value has been known `since` then.
    pub fn numbered(&mut self, op: Op, args: [Operand; 3], ty: Type, since: u32) -> Operand {
        if self.tier == Tier::Plain || !self.reachable || self.meter.is_spent() {
            return self.recall(op, args, since).unwrap_or_else(|| self.push(op, args, ty));
        }
        let (next, block) = (self.insts.len() as u32, self.current());
        let new = Known { operand: Operand::of(ValueId(next)), block, when: next + 1 };
        let entry = self.known.entry(Key::new(op, args));
        if let Entry::Occupied(old) = &entry
            && old.get().holds(since, &self.blocks, &self.path)
        {
            return old.get().operand;
        }
        if !self.meter.count(1) {
            return Operand::ZERO;
        }
        self.insts.push(Inst::new(op, args, ty));
        entry.insert(new).get().operand
    }

    pub fn pure(&mut self, op: Op, mut args: [Operand; 3]) -> Operand {
        if self.tier != Tier::Plain
            && let Some(simpler) = self.fold(op, &mut args)
        {
            return simpler;
        }
        let ty = if op == Op::Select {
            self.type_of(args[1]).max(self.type_of(args[2]))
        } else {
            op.signature().1
        };
        self.numbered(op, args, ty, 0)
    }

    pub fn assume_false(&mut self, condition: Operand) {
        let Inst { op, args, .. } = self.insts[condition.value.index()];
        match op {
            Op::Label | Op::Spend(_) => {}
            _ => self.remember(op, args, Operand::ZERO),
        }
    }

    pub fn use_budget(&mut self) {
        if let Some((place, steps)) = self.unused_budget.take() {
            let args = [Operand::word(Word(steps)), Operand::ZERO, Operand::ZERO];
            self.insts[place.index()] = Inst::new(Op::Store(SlotId::BUDGET), args, Type::Void);
        }
    }

    pub fn forget_slots(&mut self) {
        self.slots_since = self.insts.len() as u32;
    }

    pub fn add_edge(&mut self, target: BlockId, passed: Operand) {
        if self.meter.is_spent() {
            return;
        }
        let mut block = self.blocks[target.index()];
        if block.edges == 0 {
            (block.dominator, block.passed) = (self.current(), Some(passed));
        }
        while !self.dominates_here(block.dominator) {
            block.dominator = self.blocks[block.dominator.index()].dominator;
        }
        block.edges += 1;
        block.passed = block.passed.filter(|&same| same == passed);
        block.boxed |= self.type_of(passed) == Type::Any;
        self.blocks[target.index()] = block;
    }

    pub fn jump(&mut self, target: BlockId, passed: Operand) {
        if self.reachable {
            self.add_edge(target, passed);
            self.push(Op::Jump(target), [passed, Operand::ZERO, Operand::ZERO], Type::Void);
            self.reachable = false;
        }
    }

    pub fn new_block(&mut self) -> BlockId {
        if self.meter.count(1) {
            self.blocks.push(Block::default());
        }
        BlockId(self.blocks.len() as u32 - 1)
    }

    /// Starts a block, if anything leads to it, and gives the value of its label.
    pub fn start(&mut self, id: BlockId) -> Operand {
        let Block { edges, dominator, boxed, .. } = self.blocks[id.index()];
        self.reachable = edges > 0 && !self.meter.is_spent();
        if self.reachable {
            let mut descent: SmallVec<BlockId, 4> = SmallVec::from([id]);
            let mut above = dominator;
            while !self.dominates_here(above) {
                descent.push(above);
                above = self.blocks[above.index()].dominator;
            }
            self.path.truncate(self.blocks[above.index()].depth as usize + 1);
            self.path.extend(descent.into_iter().rev());
            let block = &mut self.blocks[id.index()];
            (block.depth, block.label) = (self.path.len() as u32 - 1, ValueId(self.insts.len() as u32));
        }
        self.push(Op::Label, NO_ARGS, if boxed { Type::Any } else { Type::Number })
    }
}
