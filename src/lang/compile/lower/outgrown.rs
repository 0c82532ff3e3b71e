//! A field that a setting has widened, and that a parent passes to a narrower parameter.
//!
//! What is found here is only a suspicion, since the rules may always have checked the value
//! first. It is reported if the override turns out to be its cause.

use super::*;

impl Lowerer<'_> {
    /// Looks at an argument that has just been lowered.
    pub fn check_outgrown(&mut self, callee: &Name, param: &Param, arg: &Expr) {
        if self.scope.overridden_fields.is_empty() || self.context.replaced {
            return;
        }
        let named = |name: &str, span| Some((Arc::from(name), self.field_bounds(span)?));
        let fields = match &arg.kind {
            ExprKind::Name(name) => Vec::from_iter(named(name, arg.span)),
            ExprKind::Field(_, name) => Vec::from_iter(named(&name.text, name.span)),
            ExprKind::Index(_, index) => self.ratings_at(index.span),
            _ => return,
        };
        for (field, range) in fields {
            let fits = param.bounds.contains(range.low) && param.bounds.contains(range.high);
            if !fits && self.scope.overridden_fields.contains(&*field) {
                let suspicion = problem!("`{callee}` doesn't take every `{field}`")
                    .at(param.span, format!("this takes {}", param.bounds))
                    .at(arg.span, format!("but this can be {range}"));
                self.found.suspicions.push(suspicion);
            }
        }
    }

    /// The attributes or skills that the index at `span` can be, with their ranges.
    fn ratings_at(&mut self, span: Span) -> Vec<(Arc<str>, Bounds)> {
        let Some((_, Type::Enum(def))) = self.frame.last_rating.take_if(|(at, _)| *at == span)
        else {
            return Vec::new();
        };
        let mut found = Vec::new();
        for name in def.values.iter() {
            for (_, member) in self.scope.holders(Kinds::MAX, name) {
                let signature = self.names.need(member.entry.item, span);
                found.extend(signature.map(|it| (name.clone(), it.bounds)));
            }
        }
        found
    }
}
