//! Whole programs against their twins in Lua and Python.

use std::path::Path;
use std::process::Command;

use crate::process::{KIWI, command, fastest};
use crate::{Choice, FOLDERS, geometric_mean, name_of};

const ROUNDS: usize = 5;

/// How many times as fast Kiwi is as LuaJIT's interpreter, Lua 5.4 and CPython.
type Ratios = [Option<f64>; 3];

pub fn compare(choice: &Choice) {
    let mut all = Vec::new();
    for folder in FOLDERS {
        let programs = choice.programs(folder, folder);
        if programs.is_empty() {
            continue;
        }
        println!("\n{folder:<16} Kiwi ms   LuaJIT  Lua 5.4  CPython  Kiwi MB   Lua MB");
        let ratios: Vec<Ratios> = programs.iter().map(|program| row(program)).collect();
        print_means("geometric mean", &ratios);
        all.extend(ratios);
    }
    if !all.is_empty() {
        print_means(&format!("\nall {:<12}", all.len()), &all);
    }
}

pub fn check(choice: &Choice) {
    let programs = FOLDERS
        .map(|folder| choice.programs(folder, folder))
        .concat();
    for program in &programs {
        let [kiwi, lua, luajit, _] = commands(program);
        let outcomes = fastest(1, [kiwi, lua, luajit]);
        let [kiwi, twins @ ..] = outcomes.map(|outcome| outcome.expect("the program runs").output);
        assert_eq!([&kiwi; 2], twins.each_ref(), "{}", name_of(program));
    }
    println!("{} programs agree with their Lua twins", programs.len());
}

/// Kiwi, Lua, LuaJIT and CPython. A Lua twin that uses `//` or bit operators has a form for LuaJIT.
fn commands(program: &Path) -> [Command; 4] {
    let (lua, luajit) = (
        program.with_extension("lua"),
        program.with_extension("jit.lua"),
    );
    [
        command(KIWI, &[], program),
        command("lua5.4", &[], &lua),
        command(
            "luajit",
            &["-joff"],
            if luajit.exists() { luajit } else { lua },
        ),
        command("python3", &["-I"], program.with_extension("py")),
    ]
}

fn row(program: &Path) -> Ratios {
    let name = name_of(program);
    // Only the tuned programs have a twin in Python.
    let [Some(kiwi), Some(lua), Some(luajit), python] = fastest(ROUNDS, commands(program)) else {
        panic!("{name} failed");
    };
    let memory = format!("{:>9.1}{:>9.1}", kiwi.peak_megabytes, lua.peak_megabytes);
    let ratios = [Some(luajit), Some(lua), python].map(|twin| {
        let twin = twin?;
        assert_eq!(kiwi.output, twin.output, "{name} and its twin disagree");
        Some(twin.milliseconds / kiwi.milliseconds)
    });
    println!(
        "{name:<16}{:>8.1}{}{memory}",
        kiwi.milliseconds,
        cells(ratios)
    );
    ratios
}

fn print_means(label: &str, rows: &[Ratios]) {
    let mean = |column: usize| geometric_mean(rows.iter().filter_map(|row| row[column]));
    let means = [0, 1, 2].map(|column| Some(mean(column)).filter(|mean| mean.is_finite()));
    println!("{label:<16}{:8}{}", "", cells(means));
}

fn cells(ratios: Ratios) -> String {
    let cell =
        |ratio: Option<f64>| ratio.map_or(format!("{:>9}", "-"), |ratio| format!("{ratio:>8.2}×"));
    ratios.map(cell).concat()
}
