//! Runs the routines, for the interpreter and for machine code alike.

use std::cell::Cell;

use hashbrown::HashSet;

use super::store::with_member;
use super::value::MEMBER_BYTES;
use super::{Call, Entity, Host, Limits, Peers, Report, Routine, Signals, SlotId, Table, Text, Value, Word};

/// All that an evaluation can reach.
pub(crate) struct Machine<'a> {
    pub table: &'a mut Table,
    pub host: &'a dyn Host,
    pub limits: &'a Limits,
    /// The rest of the batch, if the table is a tile.
    pub peers: Option<&'a mut dyn Peers>,
    /// Where signals go, if anything listens.
    pub signals: Option<&'a mut Signals>,
    /// How many evaluations on this table are waiting for a callback to return.
    pub nesting: u32,
}

impl<'a> Machine<'a> {
    #[inline]
    pub fn new(table: &'a mut Table, host: &'a dyn Host, limits: &'a Limits) -> Self {
        Machine { table, host, limits, peers: None, signals: None, nesting: 0 }
    }

    /// The same machine, for a shorter time.
    #[inline]
    pub fn reborrow(&mut self) -> Machine<'_> {
        Machine {
            table: self.table,
            host: self.host,
            limits: self.limits,
            peers: self.peers.as_mut().map(|peers| &mut **peers as _),
            signals: self.signals.as_deref_mut(),
            nesting: self.nesting,
        }
    }

    /// Starts a budget, unless this evaluation is nested in another and shares that one's.
    #[inline]
    pub fn open_budget(&mut self, lane: usize, steps: u32) {
        if self.nesting == 0 {
            let stride = self.table.stride();
            self.table.words()[SlotId::BUDGET.index() * stride + lane] = Word(steps);
        }
    }

    /// Runs a routine on what `read` makes of `args`. However many they are, steady use allocates nothing.
    #[inline]
    pub fn run<A: Copy>(
        &mut self,
        routine: &Routine,
        lane: usize,
        args: &[A],
        read: impl Fn(&Table, A) -> Word,
    ) -> Word {
        thread_local! {
            static MANY: Cell<Vec<Word>> = const { Cell::new(Vec::new()) };
        }
        let (count, mut few) = (args.len(), [Word::ZERO; 16]);
        let args = args.iter().map(|&arg| read(self.table, arg));
        if count <= few.len() {
            few.iter_mut().zip(args).for_each(|(place, arg)| *place = arg);
            return self.dispatch(routine, lane, &few[..count]);
        }
        let mut many = MANY.try_with(Cell::take).unwrap_or_default();
        many.clear();
        many.extend(args);
        let result = self.dispatch(routine, lane, &many);
        let _ = MANY.try_with(|kept| kept.set(many));
        result
    }

    /// [`Machine::run`] for arguments that lie side by side.
    #[inline]
    pub fn dispatch(&mut self, routine: &Routine, lane: usize, args: &[Word]) -> Word {
        let Routine::Query { callback, arrow, .. } = *routine else {
            return self.run_builtin(routine, lane, args);
        };
        let (entity, args) = match arrow {
            true => (self.entity(args[0]).unwrap_or(Entity::NONE), &args[1..]),
            false => (self.table.entity(lane), args),
        };
        let host = self.host;
        match host.call(callback, &mut Call { machine: self.reborrow(), lane, entity, args }) {
            Value::Number(number) => Word::number(number),
            value => self.receive(lane, value),
        }
    }

    fn run_builtin(&mut self, routine: &Routine, lane: usize, args: &[Word]) -> Word {
        let first = args.first().copied().unwrap_or_default();
        match routine {
            Routine::Reading => Word::number(self.table.reading(first)),
            Routine::Equal => Word::truth(self.equal(first, args[1])),
            Routine::IsNumber => Word::truth(first.is_number()),
            Routine::IsAlive => Word::truth(self.entity(first).is_some_and(|entity| self.is_alive(entity))),
            Routine::IsRemoved => {
                Word::truth(self.entity(first).is_some_and(|entity| !self.is_alive(entity)))
            }
            Routine::Length => self.list(first).map_or(args[1], |list| Word::number(list.len() as f32)),
            Routine::EntityAt => match self.list(first).and_then(|list| list.get(args[1].float() as usize)) {
                Some(&entity) if self.is_alive(entity) => self.encode(lane, entity.into()),
                _ => Word::UNSET,
            },
            Routine::CombineEntities => self.combine(lane, args),
            Routine::Log => {
                for &arg in args {
                    self.table.report(lane, Report::Log(self.table.value(arg).into_owned()));
                }
                first
            }
            Routine::Member(slot) => {
                let word = self.table.member(*slot, lane, first);
                self.or_spent(lane, word)
            }
            Routine::Open(slot) => {
                let (node, cost) = self.table.open(*slot, lane, first);
                self.spend(lane, cost).map_or(Word::FAULT, |()| node)
            }
            Routine::Snapshot(slot) => {
                let mut cost = 0;
                let whole = self.table.gather(*slot, lane, first, &mut cost);
                self.built(lane, whole.into(), cost)
            }
            Routine::GetMember(path) => {
                let root = self.table.object(first);
                let member = path.iter().try_fold(root, |value, name| Some(value?.as_struct()?.get(name)));
                member.flatten().cloned().map_or(Word::UNSET, |value| self.encode(lane, value))
            }
            Routine::SetMember(path) => {
                let (value, mut cost) = (self.table.value(args[1]).into_owned(), 0);
                let whole = with_member(self.table.object(first), path, value, &mut cost);
                self.built(lane, whole, cost)
            }
            Routine::ArrowGet(slot) => match self.arrow_get(lane, first, *slot) {
                Some(Value::Struct(whole)) => {
                    let cost = whole.reading_cost();
                    self.built(lane, whole.into(), cost)
                }
                value => self.receive(lane, value.unwrap_or_default()),
            },
            &Routine::Input { query, arrow } => match self.input_for(lane, query, &args[arrow.into()..]) {
                Some(slot) if arrow => self.run_builtin(&Routine::ArrowGet(slot), lane, args),
                Some(slot) => self.table.word(slot, lane),
                None => Word::FAULT,
            },
            Routine::ArrowSet(slot, path) => {
                self.arrow_set(lane, first, *slot, path, args[1]).map_or(Word::FAULT, |()| Word::ZERO)
            }
            Routine::ReportUnset(names) => {
                if let Some(at) = args.iter().position(|&word| word != Word::ZERO) {
                    self.table.report_unset(lane, &names[at]);
                }
                Word::ZERO
            }
            Routine::ReportBudget => {
                self.exhaust(lane, Report::BudgetSpent);
                Word::ZERO
            }
            Routine::Raise(signal) => {
                let most = self.limits.frame_effects;
                if self.signals.as_mut().is_some_and(|signals| !signals.raise(lane, *signal, most)) {
                    self.table.report(lane, Report::TooManyEffects);
                }
                Word::ZERO
            }
            Routine::Note(signal) => {
                let value = (first != Word::UNSET).then(|| self.table.value(first).into_owned());
                self.table.reports(lane).note((*signal, value));
                Word::ZERO
            }
            Routine::Query { .. } => self.dispatch(routine, lane, args),
        }
    }

    /// Reports that a limit was passed, and empties the budget, so that the next loop pass or copy
    /// ends the evaluation.
    #[cold]
    fn exhaust(&mut self, lane: usize, report: Report) {
        self.table.report(lane, report);
        self.table.put(SlotId::BUDGET, lane, Word(-1i32 as u32));
    }

    /// The word for a value that the entity has had all along, as a member or through `->`.
    #[inline]
    fn encode(&mut self, lane: usize, value: Value) -> Word {
        let word = self.table.encode(value);
        self.or_spent(lane, word)
    }

    /// The word for a value from the host. One that is new here takes up the entity's memory.
    #[inline]
    fn receive(&mut self, lane: usize, value: Value) -> Word {
        let word = self.table.find(&value).or_else(|| {
            // An entity or a short string is paid for by the steps that asking for it takes.
            let bytes = value.bytes().saturating_sub(MEMBER_BYTES);
            self.table.allocate(lane, bytes, self.limits.entity_bytes).then(|| self.table.encode(value))?
        });
        self.or_spent(lane, word)
    }

    #[inline]
    fn or_spent(&mut self, lane: usize, word: Option<Word>) -> Word {
        word.unwrap_or_else(|| {
            self.exhaust(lane, Report::MemorySpent);
            Word::ZERO
        })
    }

    /// Takes `steps` from the budget. If it has not that many, reports it and gives `None`.
    pub fn spend(&mut self, lane: usize, steps: usize) -> Option<()> {
        let left = i64::from(self.table.word(SlotId::BUDGET, lane).0 as i32) - steps as i64;
        if left < 0 {
            self.exhaust(lane, Report::BudgetSpent);
            return None;
        }
        self.table.put(SlotId::BUDGET, lane, Word(left as u32));
        Some(())
    }

    /// Pays in steps and in memory for a value that was built by copying `members` members or
    /// entities, and checks it against the limits on structs. Whatever is built comes through here.
    fn admit(&mut self, lane: usize, value: Value, members: usize) -> Option<Value> {
        self.spend(lane, members)?;
        let Limits { struct_members, struct_depth, entity_bytes, .. } = *self.limits;
        let is_too_large =
            |whole: &super::Struct| whole.size() > struct_members || whole.depth() > struct_depth;
        let bytes = value.bytes().min(members * MEMBER_BYTES) + MEMBER_BYTES;
        let report = match value.as_struct() {
            Some(whole) if is_too_large(whole) => Report::StructTooLarge,
            _ if members > 0 && !self.table.allocate(lane, bytes, entity_bytes) => Report::MemorySpent,
            _ => return Some(value),
        };
        self.table.report(lane, report);
        None
    }

    /// The word for a struct or list that a routine has built, or a fault.
    fn built(&mut self, lane: usize, value: Value, members: usize) -> Word {
        let Some(value) = self.admit(lane, value, members) else { return Word::FAULT };
        let word = self.table.encode_new(value);
        self.or_spent(lane, word)
    }

    /// The slot that these arguments would name as literals. A long search is paid for.
    fn input_for(&mut self, lane: usize, query: SlotId, args: &[Word]) -> Option<SlotId> {
        const INPUTS_PER_STEP: usize = 4;
        const FREE_INPUTS: usize = 16;
        let (table, mut tried) = (&*self.table, 0);
        let is_match = |(_, literals): &(SlotId, &[Value])| {
            tried += args.len();
            literals.len() == args.len()
                && literals.iter().zip(args).all(|(it, &arg)| *it == *table.value(arg))
        };
        let is_in_budget = table.word(SlotId::BUDGET, lane).0 as i32 >= 0;
        let inputs =
            table.layout().with_arguments(query).take(if is_in_budget { usize::MAX } else { FREE_INPUTS });
        let slot = { inputs }.find(is_match).map_or(query, |input| input.0);
        match tried.checked_sub(FREE_INPUTS * args.len()) {
            Some(more) => self.spend(lane, more / INPUTS_PER_STEP).map(|()| slot),
            None => Some(slot),
        }
    }

    fn entity(&self, word: Word) -> Option<Entity> {
        if let Value::Entity(entity) = self.table.object(word)? { Some(*entity) } else { None }
    }

    fn list(&self, word: Word) -> Option<&[Entity]> {
        if let Value::Entities(list) = self.table.object(word)? { Some(list) } else { None }
    }

    fn is_alive(&self, entity: Entity) -> bool {
        self.host.world().is_alive(entity)
    }

    fn equal(&self, a: Word, b: Word) -> bool {
        match (&*self.table.value(a), &*self.table.value(b)) {
            (Value::String(a), Value::String(b)) | (Value::Resource(a), Value::Resource(b)) => a == b,
            (Value::Entity(a), Value::Entity(b)) => a == b && self.is_alive(*a),
            (a @ (Value::Number(_) | Value::String(_)), b @ (Value::Number(_) | Value::String(_))) => {
                a.to_f32() == b.to_f32()
            }
            _ => false,
        }
    }

    fn combine(&mut self, lane: usize, args: &[Word]) -> Word {
        let cost = args.iter().map(|&arg| self.list(arg).map_or(1, <[Entity]>::len)).sum();
        if self.spend(lane, cost).is_none() {
            return Word::FAULT;
        }
        let mut seen = HashSet::new();
        let all = args
            .iter()
            .flat_map(|&arg| self.list(arg).unwrap_or_default().iter().copied().chain(self.entity(arg)));
        let living: Vec<Entity> =
            all.filter(|&entity| seen.insert(entity) && self.is_alive(entity)).collect();
        let length = living.len();
        self.built(lane, living.into(), length)
    }

    fn arrow_get(&mut self, lane: usize, entity: Word, slot: SlotId) -> Option<Value> {
        let (entity, table) = (self.entity(entity)?, &*self.table);
        let name = table.layout().name(slot);
        if table.entity(lane) == entity {
            return table.shared(name, lane);
        }
        match self.peers.as_ref().and_then(|peers| peers.find(table, entity)) {
            Some((tile, lane)) => tile.shared(name, lane),
            None => self.host.world().get(entity, name),
        }
    }

    fn arrow_set(
        &mut self,
        lane: usize,
        entity: Word,
        slot: SlotId,
        path: &[Text],
        value: Word,
    ) -> Option<()> {
        let (mut value, mut cost) = (self.table.value(value).into_owned(), 0);
        if !path.is_empty() {
            let root = self.arrow_get(lane, entity, slot);
            cost = root.as_ref().and_then(Value::as_struct).map_or(0, |whole| whole.reading_cost());
            value = with_member(root.as_ref(), path, value, &mut cost);
        }
        let value = self.admit(lane, value, cost)?;
        let Some(entity) = self.entity(entity) else { return Some(()) };
        let is_own = self.table.entity(lane) == entity;
        if !is_own && self.peers.as_ref().is_none_or(|peers| peers.find(self.table, entity).is_none()) {
            self.host.world().set(entity, self.table.layout().name(slot), value);
        } else if self.table.layout().is_public(slot) {
            let running = &raw const *self.table;
            let target = match &mut self.peers {
                Some(peers) if !is_own => peers.find_mut(self.table, entity),
                _ => Some((&mut *self.table, lane)),
            };
            if let Some((table, lane)) = target {
                // Counting a full entity again at each write would take long. Its own tile's run does that.
                if table.put_shared(slot, lane, value) && !std::ptr::eq(table, running) {
                    table.tidy();
                }
            }
        }
        Some(())
    }
}
