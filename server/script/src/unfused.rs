//! The sums in Luau that a C++ compiler may turn into fused multiply-adds, which round differently. Rust never fuses.

use std::sync::{Arc, LazyLock};

use mlua::{Function, Lua, Table, Value};

use crate::integers::number_in;
use crate::meter::Meter;

/// Whether this build's `%` is fused, in the VM or in the compiler's folding of constants. Only then is it replaced by
/// a call, which is slower.
pub(crate) static IS_MODULO_FUSED: LazyLock<bool> = LazyLock::new(|| {
    let (number, divisor) = (1_234_567_000.0, 0.1);
    let probe = format!("local number, divisor = ... return number % divisor, {number} % {divisor}");
    let results = Lua::new().load(probe).call::<(f64, f64)>((number, divisor));
    results.ok() != Some((modulo(number, divisor), modulo(number, divisor)))
});

fn modulo(number: f64, divisor: f64) -> f64 {
    number - (number / divisor).floor() * divisor
}

pub(crate) fn install(lua: &Lua, meter: &Arc<Meter>) -> mlua::Result<()> {
    let math: Table = lua.globals().get("math")?;
    let lerp = |_: &Lua, (from, to, t): (f64, f64, f64)| Ok(if t == 1.0 { to } else { from + (to - from) * t });
    math.set("lerp", lua.create_function(lerp)?)?;
    let noise = |_: &Lua, (x, y, z): (f64, Option<f64>, Option<f64>)| {
        Ok(f64::from(noise([x, y.unwrap_or(0.0), z.unwrap_or(0.0)].map(|each| each as f32))))
    };
    math.set("noise", lua.create_function(noise)?)?;

    // For operands that are no numbers, which have a metamethod or an error coming.
    let operator = lua.load("local one, other = ... return one % other");
    let operator: Function = operator.set_name(format!("={}", crate::sandbox::PRELUDE)).into_function()?;
    let meter = Arc::clone(meter);
    let modulo = lua.create_function(move |lua, (one, other): (Value, Value)| {
        meter.checkpoint()?;
        match number_in(lua, &one)?.zip(number_in(lua, &other)?) {
            Some((number, divisor)) => Ok(Value::Number(modulo(number, divisor))),
            None => operator.call((one, other)),
        }
    })?;
    lua.globals().set("__coldflame_modulo", modulo)
}

/// Ken Perlin's permutation, which Luau uses too.
const PERMUTATION: [u8; 256] = [
    151, 160, 137, 91, 90, 15, 131, 13, 201, 95, 96, 53, 194, 233, 7, 225, 140, 36, 103, 30, 69, 142, 8, 99, 37, 240,
    21, 10, 23, 190, 6, 148, 247, 120, 234, 75, 0, 26, 197, 62, 94, 252, 219, 203, 117, 35, 11, 32, 57, 177, 33, 88,
    237, 149, 56, 87, 174, 20, 125, 136, 171, 168, 68, 175, 74, 165, 71, 134, 139, 48, 27, 166, 77, 146, 158, 231, 83,
    111, 229, 122, 60, 211, 133, 230, 220, 105, 92, 41, 55, 46, 245, 40, 244, 102, 143, 54, 65, 25, 63, 161, 1, 216,
    80, 73, 209, 76, 132, 187, 208, 89, 18, 169, 200, 196, 135, 130, 116, 188, 159, 86, 164, 100, 109, 198, 173, 186,
    3, 64, 52, 217, 226, 250, 124, 123, 5, 202, 38, 147, 118, 126, 255, 82, 85, 212, 207, 206, 59, 227, 47, 16, 58, 17,
    182, 189, 28, 42, 223, 183, 170, 213, 119, 248, 152, 2, 44, 154, 163, 70, 221, 153, 101, 155, 167, 43, 172, 9, 129,
    22, 39, 253, 19, 98, 108, 110, 79, 113, 224, 232, 178, 185, 112, 104, 218, 246, 97, 228, 251, 34, 242, 193, 238,
    210, 144, 12, 191, 179, 162, 241, 81, 51, 145, 235, 249, 14, 239, 107, 49, 192, 214, 31, 181, 199, 106, 157, 184,
    84, 204, 176, 115, 121, 50, 45, 127, 4, 150, 254, 138, 236, 205, 93, 222, 114, 67, 29, 24, 72, 243, 141, 128, 195,
    78, 66, 215, 61, 156, 180,
];

/// The edges of a cube, four of them twice, in Luau's order.
#[rustfmt::skip]
const GRADIENTS: [[i8; 3]; 16] = [
    [1, 1, 0], [-1, 1, 0], [1, -1, 0], [-1, -1, 0], [1, 0, 1], [-1, 0, 1], [1, 0, -1], [-1, 0, -1],
    [0, 1, 1], [0, -1, 1], [0, 1, -1], [0, -1, -1], [1, 1, 0], [0, -1, 1], [-1, 1, 0], [0, -1, -1],
];

/// Perlin's improved noise, to the bit as Luau has it when nothing is fused.
fn noise(point: [f32; 3]) -> f32 {
    let cell = point.map(|each| each.floor().rem_euclid(256.0) as u8);
    let within = point.map(|each| each - each.floor());
    let slope = |corner: [u8; 3]| {
        let mut hash = 0_u8;
        for axis in 0..3 {
            hash = PERMUTATION[usize::from(hash.wrapping_add(cell[axis]).wrapping_add(corner[axis]))];
        }
        let gradient = GRADIENTS[usize::from(hash & 15)];
        let [x, y, z] = [0, 1, 2].map(|axis| f32::from(gradient[axis]) * (within[axis] - f32::from(corner[axis])));
        x + y + z
    };
    let fade = within.map(|t| t * t * t * (t * (t * 6.0 - 15.0) + 10.0));
    let blend = |axis: usize, from: f32, to: f32| from + fade[axis] * (to - from);
    let along_x = |y, z| blend(0, slope([0, y, z]), slope([1, y, z]));
    let along_y = |z| blend(1, along_x(0, z), along_x(1, z));
    blend(2, along_y(0), along_y(1))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::{Dialect, rewrite};
    use crate::vm::Vm;

    #[test]
    fn noise_is_luaus_own() {
        let lua = Lua::new();
        let own: Function = lua.load("math.noise").eval().unwrap();
        let tolerance = if *IS_MODULO_FUSED { 1e-5 } else { 0.0 };
        for step in -2000..2000_i16 {
            let point = [0.37, -1.91, 7.03].map(|scale| f32::from(step) * scale);
            assert!((noise(point) - own.call::<f32>((point[0], point[1], point[2])).unwrap()).abs() <= tolerance);
        }
    }

    #[test]
    fn a_build_that_fuses_gets_the_same_remainders() {
        let source = "local t, calls, n = { a = { 17, b = 1234567000 } }, 0, -7
            local function key() calls += 1 return 1 end
            t.a[key()] %= 5 -- once
            t.a.b %= 0.1
            n %= 1 + 2
            local own = setmetatable({}, { __mod = function(_, other) return other end })
            return { t.a[1], calls, t.a.b, n, 2 * 7 % 4 + 1, '9' % 5, own % 6 }";
        let rewritten = rewrite("test", source, Dialect { is_first_revision: false, replaces_modulo: true }).unwrap();
        assert!(!rewritten.source.contains('%') && rewritten.source.lines().count() == source.lines().count());
        let vm = Vm::new(Default::default(), 0).unwrap();
        let results = vm.set_up(|| vm.lua.load(rewritten.source).call::<Vec<f64>>(())).unwrap();
        assert_eq!(results, [2.0, 1.0, modulo(1_234_567_000.0, 0.1), 2.0, 3.0, 4.0, 6.0]);
    }
}
