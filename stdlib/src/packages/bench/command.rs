//! `command`: another program as a function that can be measured.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use kiwi_harness::program::{Cost, Launcher, Recipe};
use kiwi_lang::value::{Arguments, List, Opaque, Wrapper};
use kiwi_lang::{Error, Interp, Kind, Result, Value, interrupt, natives};

use super::{invalid, runner, wrong_type};

#[derive(Clone, PartialEq)]
pub struct Command {
    pub recipe: Recipe,
    pub build: Option<Vec<String>>,
    /// The working directory when it was made.
    pub folder: PathBuf,
}

#[derive(Default)]
struct Commands {
    /// Each function that `command` has given.
    made: Vec<(Value, Rc<Command>)>,
    launcher: Option<Launcher>,
    built: HashSet<String>,
}

natives!(
    /// A function that runs a program, for `measure`, `compare` and `register`. `argv` is the program
    /// and its arguments. `build` is run once before it, and `prepare` untimed before each call.
    /// `stdin` names a file. See `docs/commands.md`.
    fn command(
        #[interp] interp: &mut Interp,
        argv: &List,
        build: Option<&List>,
        prepare: Option<&List>,
        stdin: Option<&str>,
    ) -> Result<Value> {
        let command = Rc::new(Command {
            recipe: Recipe {
                words: words("argv", argv)?,
                prepare: prepare.map(|list| words("prepare", list)).transpose()?,
                input: stdin.map(String::from),
            },
            build: build.map(|list| words("build", list)).transpose()?,
            folder: interp.process.working_directory.clone(),
        });
        let function = Wrapper::create(vec![Opaque::create(command.clone())], call);
        interp
            .state::<Commands>()
            .made
            .push((function.clone(), command));
        Ok(function)
    }
);

fn words(parameter: &str, list: &List) -> Result<Vec<String>> {
    if list.is_empty() {
        return Err(invalid(format!(
            "`{parameter}` must name a program, but is empty"
        )));
    }
    let word = |item: Value| {
        let refusal = || {
            format!(
                "`{parameter}` must be a list of strings, but has {}",
                item.describe()
            )
        };
        item.as_str()
            .map(String::from)
            .ok_or_else(|| wrong_type(refusal()))
    };
    list.iter().map(word).collect()
}

/// The function as a script or a counted run calls it.
fn call(interp: &mut Interp, held: &[Value], arguments: Arguments) -> Result<Value> {
    let command = held[0]
        .as_opaque()
        .and_then(|opaque| opaque.get::<Rc<Command>>());
    let command = command.expect("the function holds its command").clone();
    command.build(interp)?;
    command.run(interp, arguments.positional.first())?;
    Ok(Value::NULL)
}

/// The command that a function stands for, if any.
pub fn of(interp: &mut Interp, function: &Value) -> Option<Rc<Command>> {
    let mut made = interp.state::<Commands>().made.iter().rev();
    made.find(|(made, _)| made.is(function))
        .map(|(_, command)| command.clone())
}

fn launch<T>(
    interp: &mut Interp,
    folder: &Path,
    work: impl FnOnce(&Launcher) -> Result<T, String>,
) -> Result<T> {
    let failure = |message| Error::new(Kind::System, message);
    let environment = interp.process.environment.clone();
    let launcher = match &mut interp.state::<Commands>().launcher {
        Some(launcher) => launcher,
        empty => empty.insert(Launcher::new(interrupt::is_requested).map_err(failure)?),
    };
    (launcher.folder, launcher.environment) = (folder.into(), environment);
    let outcome = work(launcher);
    interrupt::check()?;
    outcome.map_err(failure)
}

impl Command {
    /// Runs `build`, unless that has been done in this folder.
    pub fn build(&self, interp: &mut Interp) -> Result<()> {
        let runner = runner::installed(interp);
        runner.iter().for_each(|runner| runner.before_programs());
        let Some(words) = &self.build else {
            return Ok(());
        };
        let name = format!("{:?}", (&self.folder, words));
        if !interp.state::<Commands>().built.contains(&name)
            && !runner.iter().any(|runner| runner.has_built(&name))
        {
            let built = |launcher: &Launcher| {
                launcher
                    .run(words, None)
                    .map_err(|problem| format!("its build failed: {problem}"))
            };
            launch(interp, &self.folder, built)?;
            interp.state::<Commands>().built.insert(name.clone());
            runner.iter().for_each(|runner| runner.built(&name));
        }
        Ok(())
    }

    /// The recipe for a call. An `argument` fills in `{}` or, if it is a hashmap, each `{key}`.
    fn recipe_for(&self, interp: &mut Interp, argument: Option<&Value>) -> Result<Recipe> {
        let pairs = match argument.map(|argument| (argument, argument.as_map())) {
            None => Vec::new(),
            Some((_, Some(map))) => map.iter().collect(),
            Some((argument, None)) => vec![("".into(), argument.clone())],
        };
        let shown = pairs
            .iter()
            .map(|(name, value)| Ok((interp.display(name)?, interp.display(value)?)));
        Ok(self.recipe.filled_in(&shown.collect::<Result<Vec<_>>>()?))
    }

    pub fn run(&self, interp: &mut Interp, argument: Option<&Value>) -> Result<Cost> {
        let recipe = self.recipe_for(interp, argument)?;
        // An old side then has the git-ignored files that the command names.
        for word in recipe.words[1..]
            .iter()
            .chain(&recipe.input)
            .filter(|word| !word.is_empty())
        {
            interp.process.resolve(self.folder.join(word));
        }
        launch(interp, &self.folder, |launcher| launcher.call(&recipe))
    }
}
