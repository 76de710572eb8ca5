//! Kiwi inside a Rust program: `cargo run --example embed`.

use kiwi_lang::{Engine, Error, Kind, Result, Value};

const SCRIPT: &str = r#"
fn greet(name)
  println "Hello, ${shout(name)}"
  return name.size()
end

fn endless(n)
  return endless(n + 1) + 1
end
"#;

fn shout(arguments: &[Value]) -> Result<Value> {
    match arguments.first().and_then(Value::as_str) {
        Some(text) => Ok(text.to_uppercase().into()),
        None => Err(Error::new(Kind::Type, "`shout` needs a string")),
    }
}

fn main() -> Result<()> {
    let mut engine = Engine::new(&kiwi_stdlib::LIBRARY);
    engine.add_function("shout", shout);
    engine.run("greeting.kiwi", SCRIPT)?;

    let (size, output) = engine.capture(|engine| engine.call("greet", &["Kiwi".into()]));
    println!("It printed {output:?} and gave {:?}.", size?.as_int());

    let sum = engine.run("sum.kiwi", "[1 to 100].sum()")?;
    println!("The sum is {:?}.", sum.as_int());

    // Even recursion without end is just an error.
    if let Err(error) = engine.call("endless", &[0.into()]) {
        print!("{}", error.render());
    }
    Ok(())
}
