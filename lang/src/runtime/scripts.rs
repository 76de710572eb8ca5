//! Runs source text: the main script, `eval`, `include` and `import`.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use foldhash::HashSet;

use super::Interp;
use crate::error::{Error, Kind, Result};
use crate::host::Stream;
use crate::resolve::resolve;
use crate::source::{Source, Span};
use crate::syntax::ast::{Expr, ExprKind, Function, Load, Name};
use crate::syntax::parse;
use crate::value::{PackageRef, Prototype, Value};
use crate::{interrupt, seam};

const EXTENSIONS: [&str; 4] = ["min.kiwi", "kiwi", "min.🥝", "🥝"];

#[derive(Default)]
pub(crate) struct Scripts {
    main: Option<Rc<Source>>,
    /// The working directory when the first code ran.
    start_directory: Option<PathBuf>,
    /// The includes and imports that are running, outermost first.
    running: Vec<Rc<Source>>,
    /// The files that have run or are running.
    seen: HashSet<PathBuf>,
}

/// Binds a file's plain top-level functions before the rest runs.
fn hoist(body: &mut [Expr]) {
    let is_hoisted = |statement: &Expr| match &statement.kind {
        ExprKind::Function(function) => function.decorators.is_empty(),
        _ => false,
    };
    body.sort_by_key(|statement| !is_hoisted(statement));
}

fn identity(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

impl Interp {
    /// Reads a script file. `name` is what messages call it.
    pub fn read_script(&self, path: &Path, name: &str) -> Result<Rc<Source>> {
        let path = self.process.resolve(path);
        let text = self.host().read_source(&path).map_err(|cause| {
            let error = |reason| {
                Error::new(
                    Kind::InvalidOperation,
                    format!("cannot read `{name}`: {reason}"),
                )
            };
            match cause.kind() {
                ErrorKind::InvalidData => {
                    error("it is not valid UTF-8".into()).with_help("save the file as UTF-8")
                }
                ErrorKind::NotFound => error("there is no such file".into()),
                _ => error(cause.to_string()),
            }
        })?;
        Ok(Source::new(
            name,
            Some(std::path::absolute(&path).unwrap_or(path)),
            &text,
        ))
    }

    /// Runs the main script.
    pub fn run_main(&mut self, source: &Rc<Source>) -> Result<Value> {
        self.scripts.main = Some(source.clone());
        self.scripts
            .seen
            .extend(source.path.as_deref().map(identity));
        Ok(self.run_source(source, true)?.0)
    }

    /// Runs text as `eval` does, and gives the value of its last statement.
    pub fn eval(&mut self, source: &Rc<Source>) -> Result<Value> {
        Ok(self.run_source(source, false)?.0)
    }

    /// Runs statements as `eval` does. Their spans lie in `source`.
    pub fn eval_parsed(&mut self, source: &Rc<Source>, body: Vec<Expr>) -> Result<Value> {
        self.begin_source()?;
        Ok(self.run_parsed(source, body, false)?.0)
    }

    /// The main script, once it runs.
    pub fn main_script(&self) -> Option<&Rc<Source>> {
        self.scripts.main.as_ref()
    }

    /// The innermost `include` or `import` still running, or else the main script.
    pub fn current_script(&self) -> Option<&Rc<Source>> {
        self.scripts.running.last().or(self.main_script())
    }

    /// Whether no `include` or `import` is running.
    pub fn is_in_main_script(&self) -> bool {
        self.scripts.running.is_empty()
    }

    /// Gives the value of the last statement, and the first package declared at the top level.
    fn run_source(&mut self, source: &Rc<Source>, is_file: bool) -> Result<(Value, Option<Name>)> {
        self.begin_source()?;
        let parsed = parse(source)?;
        for warning in &parsed.warnings {
            self.write(Stream::Err, &warning.render(false))?;
        }
        self.run_parsed(source, parsed.body, is_file)
    }

    fn begin_source(&mut self) -> Result<()> {
        self.enter(|interp| interp.check_depth(&Span::default()))?;
        self.scripts
            .start_directory
            .get_or_insert_with(|| self.process.working_directory.clone());
        Ok(())
    }

    fn run_parsed(
        &mut self,
        source: &Rc<Source>,
        mut body: Vec<Expr>,
        is_file: bool,
    ) -> Result<(Value, Option<Name>)> {
        let scope = resolve(&mut body);
        if is_file {
            hoist(&mut body);
        }
        let first_package = body.iter().find_map(|statement| match &statement.kind {
            ExprKind::Package(package) => Some(package.name.clone()),
            _ => None,
        });
        let function = Function {
            name: None,
            span: Span::default(),
            parameters: Vec::new(),
            rest: None,
            body,
            scope,
        };
        let prototype = Prototype::new(function.into(), source.clone(), "<top level>".into());
        let code = seam::build(self, &prototype);
        let slots = vec![Value::NULL; code.frame_size()];
        let value = self.enter(|interp| interp.run(code, slots, Span::default()))?;
        interrupt::check()?;
        Ok((value, first_package))
    }

    pub(crate) fn load(&mut self, how: Load, operand: &Value) -> Result<Value> {
        let Some(text) = operand.as_str() else {
            let kind = if how == Load::Eval {
                Kind::Kiwi
            } else {
                Kind::InvalidOperation
            };
            let word = format!("{how:?}").to_lowercase();
            return Err(Error::new(
                kind,
                format!("`{word}` needs a string, but got {}", operand.describe()),
            ));
        };
        match how {
            Load::Eval => self.eval(&Source::new("<eval>", None, text)),
            Load::Include => self.include(text),
            Load::Import => self.import(text),
            Load::Export => self.import(text).map(|_| Value::NULL),
            Load::Require => self
                .find_package(text)?
                .map(|_| Value::NULL)
                .ok_or_else(|| self.no_such_package(text)),
        }
    }

    /// The package of this name, which the library may load for the purpose.
    fn find_package(&mut self, name: &str) -> Result<Option<Value>> {
        if self.package(name).is_none() {
            (self.library().load_missing)(self, &format!("{name}::"))?;
        }
        Ok(self.package(name))
    }

    fn start_directory(&self) -> &Path {
        self.scripts
            .start_directory
            .as_deref()
            .unwrap_or(&self.process.working_directory)
    }

    fn current_directory(&self) -> &Path {
        let file = self
            .current_script()
            .and_then(|script| script.path.as_deref());
        file.and_then(Path::parent)
            .unwrap_or(self.start_directory())
    }

    fn include(&mut self, written: &str) -> Result<Value> {
        let is_beside = written.starts_with("./") || written.starts_with("../");
        let at_start = (!is_beside).then(|| self.start_directory());
        let look_in = |folder: &Path| find_script(&folder.join(written));
        let Some(path) = at_start
            .and_then(look_in)
            .or_else(|| look_in(self.current_directory()))
        else {
            let message = format!("cannot include `{written}`: there is no such file");
            return Err(Error::new(Kind::InvalidOperation, message));
        };
        self.run_file_once(&path)
    }

    fn import(&mut self, name: &str) -> Result<Value> {
        if let Some(package) = self.find_package(name)? {
            return Ok(package);
        }
        let path = find_script(&self.current_directory().join(name));
        let first_package = self.run_file_once(&path.ok_or_else(|| self.no_such_package(name))?)?;
        Ok(match self.package(name) {
            Some(package) => package,
            None if first_package.is_null() => PackageRef::create(name.into()),
            None => first_package,
        })
    }

    /// Runs a file as `include` does, unless it has run. Gives the first package that it declares.
    pub fn run_file_once(&mut self, path: &Path) -> Result<Value> {
        let path = identity(path);
        if !self.scripts.seen.insert(path.clone()) {
            return Ok(Value::NULL);
        }
        let name = path
            .strip_prefix(identity(self.start_directory()))
            .unwrap_or(&path);
        let source = self.read_script(&path, &name.to_string_lossy())?;
        self.scripts.running.push(source.clone());
        let result = self.run_source(&source, true);
        self.scripts.running.pop();
        Ok(result?.1.and_then(|name| self.package(&name)).into())
    }

    #[cold]
    fn no_such_package(&self, name: &str) -> Error {
        if let Some(Err(out_of_scope)) = (self.library().other_global)(&format!("{name}::")) {
            return out_of_scope;
        }
        let error = Error::new(
            Kind::PackageUndefined,
            format!("there is no package `{name}`"),
        );
        error.suggesting(
            name,
            self.library().packages.iter().map(|package| package.name),
        )
    }
}

/// The script that a path means, which may leave out the extension.
pub fn find_script(path: &Path) -> Option<PathBuf> {
    let is_script = |path: &PathBuf| path.exists() && !path.is_dir();
    let extended = EXTENSIONS
        .iter()
        .map(|extension| path.with_added_extension(extension));
    let as_written = [path.to_owned()];
    match path.extension() {
        Some(_) => as_written.into_iter().chain(extended).find(is_script),
        None => extended.chain(as_written).find(is_script),
    }
}
