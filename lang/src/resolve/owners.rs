//! Decides which scope owns each name.

use foldhash::{HashMap, HashSet};

use super::analysis::{Analysis, Mention, Role, ScopeId, ScopeKind};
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
    pub fn of(analysis: &mut Analysis) -> Owners {
        let mut by_scope: Vec<Vec<&Mention>> = analysis.scopes.iter().map(|_| Vec::new()).collect();
        for mention in analysis
            .mentions
            .iter()
            .filter(|mention| !mention.name.contains("::"))
        {
            by_scope[mention.scope].push(mention);
        }
        let constants: HashSet<&Name> = (analysis.mentions.iter())
            .filter(|mention| mention.role == Role::Constant)
            .map(|mention| &mention.name)
            .collect();

        let mut names: Vec<Names> = Vec::new();
        for (scope, mentions) in by_scope.iter().enumerate() {
            names.push(match analysis.scopes[scope].kind {
                ScopeKind::File => file_names(mentions),
                ScopeKind::Package { .. } => package_names(mentions, &analysis.scopes[scope].types),
                ScopeKind::Function { .. } => locals(analysis, scope, mentions, &names, &constants),
            });
        }
        let owner = |mention| owner(analysis, &names, mention);
        let owners = analysis.mentions.iter().map(owner).collect();

        for (scope, mentions) in analysis.scopes.iter_mut().zip(&by_scope) {
            if let ScopeKind::Package { exports } = &mut scope.kind {
                let is_export = |role| is_variable(role) || role == Role::Constant;
                let mentions = mentions.iter().filter(|mention| is_export(mention.role));
                exports.extend(mentions.map(|mention| mention.name.clone()));
            }
        }
        Owners { names, owners }
    }
}

/// The scope itself, then each one around it.
pub fn outward<'s>(analysis: &'s Analysis, scope: ScopeId) -> impl Iterator<Item = ScopeId> + 's {
    std::iter::successors(Some(scope), |&scope| analysis.scopes[scope].parent)
}

fn is_function(analysis: &Analysis, scope: ScopeId) -> bool {
    matches!(analysis.scopes[scope].kind, ScopeKind::Function { .. })
}

fn is_variable(role: Role) -> bool {
    matches!(role, Role::Assign { .. } | Role::Unpack | Role::Var)
}

fn file_names(mentions: &[&Mention]) -> Names {
    let counts = |mention: &&&Mention| {
        let is_operand = mention.role
            == Role::Assign {
                is_statement: false,
            };
        is_variable(mention.role) && !is_operand && !mention.in_block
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
        if !matches!(mention.role, Role::Read | Role::Update) {
            names.bind(&mention.name);
        }
        if is_variable(mention.role) {
            names.variables.insert(mention.name.clone());
        }
    }
    types.iter().for_each(|name| names.bind(name));
    names
}

fn locals(
    analysis: &Analysis,
    function: ScopeId,
    mentions: &[&Mention],
    outer_names: &[Names],
    constants: &HashSet<&Name>,
) -> Names {
    let enclosing = || outward(analysis, function).skip(1);
    let is_outer_local = |name| {
        enclosing().any(|scope| {
            is_function(analysis, scope) && outer_names[scope].bound.contains_key(name)
        })
    };
    let is_outer_variable = |name| {
        analysis.scopes[function].block_names.contains(name)
            || enclosing().any(|scope| outer_names[scope].variables.contains(name))
    };

    let mut names = Names::default();
    if analysis.scopes[function].is_method {
        names.bind(&"@".into());
    }
    for Mention {
        name,
        role,
        in_block,
        ..
    } in mentions
    {
        let makes_local = match role {
            Role::Var | Role::Declare | Role::LoopVariable => true,
            Role::Unpack => !is_outer_local(name),
            Role::Assign { .. } => {
                let hits_constant = *in_block && constants.contains(name);
                !(hits_constant || is_outer_local(name) || is_outer_variable(name))
            }
            Role::Read | Role::Update | Role::Constant => false,
        };
        if makes_local {
            names.bind(name);
        }
    }
    names
}

fn owner(analysis: &Analysis, names: &[Names], mention: &Mention) -> ScopeId {
    if mention.role == Role::Constant && is_function(analysis, mention.scope) {
        return FILE;
    }
    let binds = |&scope: &ScopeId| names[scope].bound.contains_key(&mention.name);
    outward(analysis, mention.scope).find(binds).unwrap_or(FILE)
}
