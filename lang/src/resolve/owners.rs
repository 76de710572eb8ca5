//! Decides which scope owns each name.

use foldhash::{HashMap, HashSet};

use super::survey::{Action, Mention, ScopeId, ScopeKind, Survey};
use crate::syntax::ast::Name;

/// The scope that stands for the table of globals.
pub const FILE: ScopeId = 0;

/// The names that one scope binds.
#[derive(Default)]
pub struct Names {
    /// A function's locals with their slots, or a package's members.
    pub bound: HashMap<Name, u32>,
    /// In a file or package: the names that an assignment in a function changes instead of hiding.
    variables: HashSet<Name>,
}

impl Names {
    fn bind(&mut self, name: &Name) {
        let slot = self.bound.len() as u32;
        self.bound.entry(name.clone()).or_insert(slot);
    }
}

pub struct Owners {
    /// By scope.
    pub names: Vec<Names>,
    /// By mention.
    pub owners: Vec<ScopeId>,
}

impl Owners {
    pub fn of(survey: &mut Survey) -> Owners {
        let mut by_scope: Vec<Vec<&Mention>> = survey.scopes.iter().map(|_| Vec::new()).collect();
        for mention in survey
            .mentions
            .iter()
            .filter(|mention| !mention.name.contains("::"))
        {
            by_scope[mention.scope].push(mention);
        }
        let constants: HashSet<&Name> = (survey.mentions.iter())
            .filter(|mention| mention.action == Action::Constant)
            .map(|mention| &mention.name)
            .collect();

        let mut names: Vec<Names> = Vec::new();
        for (scope, mentions) in by_scope.iter().enumerate() {
            names.push(match survey.scopes[scope].kind {
                ScopeKind::File => file_names(mentions),
                ScopeKind::Package { .. } => package_names(mentions, &survey.scopes[scope].types),
                ScopeKind::Function { .. } => locals(survey, scope, mentions, &names, &constants),
            });
        }
        let owner = |mention| owner(survey, &names, mention);
        let owners = survey.mentions.iter().map(owner).collect();

        for (scope, mentions) in survey.scopes.iter_mut().zip(&by_scope) {
            if let ScopeKind::Package { exports } = &mut scope.kind {
                let is_export = |action| is_variable(action) || action == Action::Constant;
                let mentions = mentions.iter().filter(|mention| is_export(mention.action));
                exports.extend(mentions.map(|mention| mention.name.clone()));
            }
        }
        Owners { names, owners }
    }
}

/// The scope itself, then each one around it.
pub fn outward<'s>(survey: &'s Survey, scope: ScopeId) -> impl Iterator<Item = ScopeId> + 's {
    std::iter::successors(Some(scope), |&scope| survey.scopes[scope].parent)
}

fn is_function(survey: &Survey, scope: ScopeId) -> bool {
    matches!(survey.scopes[scope].kind, ScopeKind::Function { .. })
}

fn is_variable(action: Action) -> bool {
    matches!(action, Action::Assign { .. } | Action::Unpack | Action::Var)
}

fn file_names(mentions: &[&Mention]) -> Names {
    let counts = |mention: &&&Mention| {
        let is_operand = mention.action
            == Action::Assign {
                is_statement: false,
            };
        is_variable(mention.action) && !is_operand && !mention.in_block
    };
    let variables = mentions.iter().filter(counts);
    Names {
        bound: HashMap::default(),
        variables: variables.map(|mention| mention.name.clone()).collect(),
    }
}

fn package_names(mentions: &[&Mention], types: &[Name]) -> Names {
    let mut names = Names::default();
    for mention in mentions {
        if !matches!(mention.action, Action::Read | Action::Update) {
            names.bind(&mention.name);
        }
        if is_variable(mention.action) {
            names.variables.insert(mention.name.clone());
        }
    }
    types.iter().for_each(|name| names.bind(name));
    names
}

fn locals(
    survey: &Survey,
    function: ScopeId,
    mentions: &[&Mention],
    outer_names: &[Names],
    constants: &HashSet<&Name>,
) -> Names {
    let enclosing = || outward(survey, function).skip(1);
    let is_outer_local = |name| {
        enclosing()
            .any(|scope| is_function(survey, scope) && outer_names[scope].bound.contains_key(name))
    };
    let is_outer_variable =
        |name| enclosing().any(|scope| outer_names[scope].variables.contains(name));

    let mut names = Names::default();
    if survey.scopes[function].is_method {
        names.bind(&"@".into());
    }
    for Mention {
        name,
        action,
        in_block,
        ..
    } in mentions
    {
        let makes_local = match action {
            Action::Var | Action::Declare | Action::LoopVariable => true,
            Action::Unpack => !is_outer_local(name),
            Action::Assign { .. } => {
                let hits_constant = *in_block && constants.contains(name);
                !(hits_constant || is_outer_local(name) || is_outer_variable(name))
            }
            Action::Read | Action::Update | Action::Constant => false,
        };
        if makes_local {
            names.bind(name);
        }
    }
    names
}

fn owner(survey: &Survey, names: &[Names], mention: &Mention) -> ScopeId {
    if mention.action == Action::Constant && is_function(survey, mention.scope) {
        return FILE;
    }
    let binds = |&scope: &ScopeId| names[scope].bound.contains_key(&mention.name);
    outward(survey, mention.scope).find(binds).unwrap_or(FILE)
}
