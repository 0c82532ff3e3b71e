//! How the page names files and rulesets.

use serde::{Deserialize, Serialize};

use crate::session::Location;

/// How the page names a file or a ruleset: by its path in the store, or if it is bundled, by a `/`
/// and its path in the bundle. A `/` alone is plain dice.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Id(String);

impl Id {
    pub fn of(location: &Location) -> Self {
        let path = location.to_string().replace(std::path::MAIN_SEPARATOR, "/");
        Self(if location.bundled { format!("/{path}") } else { path })
    }

    pub fn location(&self) -> Location {
        let bundled = self.0.strip_prefix('/');
        Location { bundled: bundled.is_some(), path: bundled.unwrap_or(&self.0).into() }
    }

    /// Where the ruleset of this name is. Plain dice are nowhere.
    pub fn rules(&self) -> Option<Location> {
        (self.0 != "/").then(|| self.location())
    }
}
