//! `tally`: folding over the faces of pools, from the highest to the lowest.

use super::dice::plain_term;
use super::explain::Caption;
use super::*;

/// Dice that have been rolled, to be counted face by face.
pub struct Tally {
    /// The lowest face of any of its dice, and the highest.
    low: Arg,
    high: Arg,
    /// Each pool's kinds of dice.
    pub pools: Vec<Vec<Deal>>,
}

/// Some dice of one kind.
pub struct Deal {
    faces: Arg,
    count: Arg,
    low: Arg,
    high: Arg,
}

impl Lowerer<'_> {
    /// `tally(6d10, pool(2d12, d8))`
    pub fn tally(&mut self, args: &[ast::Argument]) -> Tally {
        let mut pools: Vec<Vec<Deal>> = Vec::new();
        for arg in args {
            let terms = match &arg.value.kind {
                ExprKind::Call(name, terms)
                    if name.text == "pool" && !self.scope.callables.contains_key("pool") =>
                {
                    terms
                }
                _ => std::slice::from_ref(arg),
            };
            pools.push(terms.iter().filter_map(|term| self.deal(&term.value)).collect());
        }
        let mut furthest = |op, end: fn(&Deal) -> Arg| {
            let further = |a, b| if a == b { a } else { self.code.arith(op, a, b) };
            pools.iter().flatten().map(end).reduce(further).unwrap_or(ZERO)
        };
        let (low, high) = (furthest(Arith::Min, |it| it.low), furthest(Arith::Max, |it| it.high));
        Tally { low, high, pools }
    }

    fn deal(&mut self, expr: &Expr) -> Option<Deal> {
        let span = expr.span;
        // Plain dice are laid out as a constant, a factor, a count, a mark, and their two ends.
        let packed = plain_term(expr).map(|term| self.pack_term(term, span));
        let Some((dice, &[_, _, count, _, low, high, ..])) =
            packed.as_ref().map(|it| (it.0, &it.1[..]))
        else {
            problem!("`tally` takes plain dice")
                .at(span, "write something like `6d10` or `(n)d6` here")
                .help("for dice that are kept, rerolled or exploded, go through `pool(…)` itself")
                .report_to(self.report);
            return None;
        };
        self.act(Acts::ROLL, span);
        let faces = self.code.produce(|to| Step::Deal { to, dice, span });
        self.roll_line(Caption::default(), dice, None);
        Some(Deal { faces, count, low, high })
    }

    /// Runs `body` with each face, highest first, and how many dice of each pool show it.
    pub fn faces(&mut self, tally: &Tally, body: impl FnOnce(&mut Self, Arg, Vec<Arg>, Reg)) {
        // From the top face of the smaller on, dice with one bottom face are alike. So they are
        // dealt together, and a mixed pool costs no more than a plain one.
        let at_the_top = |deal: &&Deal| deal.high == tally.high;
        let mut pools = Vec::new();
        for pool in &tally.pools {
            let alike = pool.chunk_by(|a, b| a.low == b.low).map(|deals| {
                let counts = deals.iter().filter(at_the_top).map(|it| it.count);
                let count = self.code.combine(Arith::Add, counts);
                (deals, self.code.variable(count))
            });
            pools.push(Vec::from_iter(alike));
        }
        let last = self.code.arith(Arith::Subtract, tally.high, tally.low);
        self.count(ZERO, last, |cx, passed, again| {
            let face = cx.code.arith(Arith::Subtract, tally.high, passed);
            let below = cx.code.arith(Arith::Subtract, last, passed);
            let faces_left = cx.code.arith(Arith::Add, below, ONE);
            let mut shares = Vec::new();
            for pool in &pools {
                let share = |&(deals, left)| cx.share(tally, deals, left, (face, faces_left));
                let own = pool.iter().map(share).collect_vec();
                shares.push(cx.code.combine(Arith::Add, own));
            }
            body(cx, face, shares, again);
        });
    }

    /// Takes those that show `face` out of the dice that are `left` of some deals with one bottom
    /// face, and gives how many they are.
    fn share(
        &mut self,
        tally: &Tally,
        deals: &[Deal],
        left: Reg,
        (face, mut faces_left): (Arg, Arg),
    ) -> Arg {
        for deal in deals.iter().filter(|deal| deal.high != tally.high) {
            let joins = self.code.arith(Arith::Equal, face, deal.high);
            let joining = self.code.select(joins, deal.count, ZERO);
            self.code.update(left, Arith::Add, joining);
        }
        if deals[0].low != tally.low {
            let below = self.code.arith(Arith::Subtract, face, deals[0].low);
            let below = self.code.arith(Arith::Max, below, ZERO);
            faces_left = self.code.arith(Arith::Add, below, ONE);
        }
        // Real dice are counted deal by deal. Unknown ones are all drawn with the first.
        let dice_left = [left.into()].into_iter().chain(std::iter::repeat(ZERO));
        let share = |(Deal { faces, .. }, dice_left): (&Deal, Arg)| {
            self.code.produce(|to| Step::Share { to, deal: *faces, face, dice_left, faces_left })
        };
        let shares = deals.iter().zip(dice_left).map(share).collect_vec();
        let share = self.code.combine(Arith::Add, shares);
        self.code.update(left, Arith::Subtract, share);
        share
    }

    pub fn misplaced_tally(&mut self, span: Span) -> Typed {
        problem!("`tally` can only follow `for … in`")
            .at(span, "it is not a value")
            .help("write `for face, many in tally(6d10) { … }`")
            .report_to(self.report)
    }
}
