//! The one `Trait` record that holds the fields of every kind, and each kind's defaults.

use super::*;

pub fn trait_type(cx: &mut Lowerer, defs: &Definitions) -> Built {
    let types = [
        Type::Text,
        cx.scope.built_in("TraitKind"),
        optional(cx.scope.built_in("Duration")),
        optional(Type::Int),
    ];
    let part = |(name, ty)| Param::new(name, ty, Span::default());
    let mut params: Vec<Param> = TRAIT_PARTS.into_iter().zip(types).map(part).collect();
    params[TRAIT_LASTS + 1].bounds.low = 1;
    let mut places = FxHashMap::default();
    let kinds = defs.trait_kinds.iter().enumerate();
    for (kind, field) in kinds.flat_map(|(n, it)| it.fields.iter().map(move |it| (n, it))) {
        let name = &field.name;
        cx.code.span = name.span;
        let (ty, bounds) = match &field.ty {
            Some(ty) => cx.annotation(ty),
            None => (cx.types.untyped(name).ty, Bounds::ANY),
        };
        let has_blank =
            matches!(ty, Type::Int | Type::Bool | Type::Text | Type::List(_) | Type::Never);
        let ty = if has_blank { ty } else { optional(ty) };
        let param = Param { bounds, ..Param::new(&name.text, ty, name.span) };
        match places.get_mut(&*name.text) {
            _ if TRAIT_PARTS.contains(&&*name.text) => {
                let message = format!("The name `{name}` is taken");
                cx.report.fail(message, name.span, "every trait has this already");
            }
            None => {
                places.insert(&*name.text, (params.len(), kind));
                params.push(param);
            }
            Some((place, last_kind)) => {
                let first = &params[*place];
                if std::mem::replace(last_kind, kind) == kind {
                    cx.report.error(twice(name, first.span));
                } else if (&first.ty, first.bounds) != (&param.ty, bounds) {
                    problem!("Two kinds of trait give `{name}` different types")
                        .at(name.span, "one is here")
                        .at(first.span, "the other is here")
                        .help("make them the same, or rename one")
                        .report_to(cx.report);
                }
            }
        }
    }
    records::constructor(cx, "Trait", params)
}

/// A function of a phrase and a kind, or `none` for the first kind.
pub fn make_trait(cx: &mut Lowerer, defs: &Definitions) -> Typed {
    let (phrase, kind) = (cx.code.param(), cx.code.param());
    let Some(Signature { params, result, .. }) = cx.names.trait_signature(cx.code.span) else {
        return Typed::UNKNOWN;
    };
    let kind = cx.code.arith(Arith::OrElse, kind, ZERO);
    let blank = |param: &Param| {
        cx.code.variable(if let Type::Optional(_) = param.ty { NOTHING } else { ZERO })
    };
    let parts: Vec<Reg> = params.iter().map(blank).collect();
    cx.code.set(parts[0], phrase);
    cx.code.set(parts[1], kind);
    cx.switch(kind, cx.scope.trait_fields.len(), |cx, n| {
        let Some(kind) = defs.trait_kinds.get(n) else { return };
        let common = [("lasts", &kind.lasts), ("uses", &kind.uses)].into_iter();
        for (name, value) in
            common.chain(kind.fields.iter().map(|it| (&*it.name.text, &it.default)))
        {
            let place = params.iter().position(|it| *it.name == *name);
            if let (Some(value), Some(place)) = (value, place) {
                let declared = (params[place].ty.clone(), params[place].bounds);
                let value = cx.worked_out("A default", value, Some(declared), name);
                cx.code.set(parts[place], value.arg);
            }
        }
    });
    let record = cx.code.build(Build::Record, &Vec::from_iter(parts.into_iter().map(Arg::from)));
    Typed::new(record, result.clone())
}
