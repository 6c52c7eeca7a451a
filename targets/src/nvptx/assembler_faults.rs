//! Rewrites the PTX instructions that NVIDIA's assembler gets wrong.

pub fn avoid(ptx: &str) -> String {
    let rewritten = |line| through_copies(line).or_else(|| unsigned_negation(line));
    ptx.lines().map(|line| rewritten(line).unwrap_or_else(|| line.to_owned()) + "\n").collect()
}

/// It negates a signed 16-bit number in 32 bits and takes the result to fit, so that -32,768 becomes 32,768. And it
/// takes `abs` never to be negative, which that of the least number is.
fn unsigned_negation(line: &str) -> Option<String> {
    let (name, operands) = line.trim().strip_suffix(';')?.split_once(char::is_whitespace)?;
    let (result, rest) = operands.trim().split_once(", ")?;
    Some(match name {
        "sub.s16" => format!("\tsub.u16 \t{result}, {rest};"),
        "neg.s16" => format!("\tsub.u16 \t{result}, 0, {rest};"),
        "abs.s16" | "abs.s32" | "abs.s64" => {
            let width = name.trim_start_matches("abs.s");
            let negation = format!(".reg .b{width} %minus; sub.u{width} %minus, 0, {rest};");
            format!("\t{{ {negation} max.s{width} {result}, %minus, {rest};\n\t}}")
        }
        _ => return None,
    })
}

/// A store may name a register that is wider than itself. If a float operation defined that register, it converts the
/// number where it should truncate the bits. A copy of the register has no such history, and costs nothing.
fn through_copies(line: &str) -> Option<String> {
    let (place, values) = Some(line.trim()).filter(|line| line.starts_with("st."))?.split_once("], ")?;
    let (_, stored) = place.split_whitespace().next()?.rsplit_once('.')?;
    let stored_width: u32 = stored.get(1..)?.parse().ok()?;
    let (mut copies, mut operands) = (String::new(), String::new());
    for (number, piece) in values.split_inclusive(['{', ' ', ',', '}', ';']).enumerate() {
        let operand = piece.trim_end_matches([',', '}', ';']);
        match register_width(operand).filter(|&width| width > stored_width) {
            Some(width) => {
                copies += &format!(".reg .b{width} %bits{number}; mov.b{width} %bits{number}, {operand}; ");
                operands += &piece.replace(operand, &format!("%bits{number}"));
            }
            None => operands += piece,
        }
    }
    (!copies.is_empty()).then(|| format!("\t{{ {copies}{place}], {operands}\n\t}}"))
}

/// By LLVM's names for registers.
fn register_width(operand: &str) -> Option<u32> {
    match operand.trim_end_matches(|letter: char| letter.is_ascii_digit()) {
        "%rs" => Some(16),
        "%r" => Some(32),
        "%rd" => Some(64),
        _ => None,
    }
}
