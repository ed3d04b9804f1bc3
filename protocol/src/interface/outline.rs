//! A tree as lines of text, for terminals and traces.

use super::Node;
use crate::Value;

impl Node {
    /// What it shows, a line for each text, meter, button, input, item or row. Mods' text is not escaped.
    pub fn outline(&self) -> Vec<String> {
        let shown = |name| serde_json::json!(self.get(name)).to_string();
        let text = self.get("title").as_text().unwrap_or(self.text()).replace('\n', " ");
        let mut line = match self.kind.as_str() {
            "button" => format!("[{text}]"),
            "meter" => format!("{text} {}/{}", shown("value"), shown("max")),
            "input" if *self.get("value") == Value::Nothing => format!("{text} <{}>", self.key),
            "input" => format!("{text} <{} {}>", self.key, shown("value")),
            "item" if self.get("count").as_number().is_some() => format!("{text} x{} <{}>", shown("count"), self.key),
            "item" => format!("{text} <{}>", self.key),
            "grid" => format!("{text} <{}>", self.key),
            "minimap" => return vec!["(minimap)".to_owned()],
            _ => text,
        };
        match self.disabled().filter(|_| self.is_pressable()) {
            Some("") => line += " (greyed out)",
            Some(why) => line += &format!(" (greyed out: {why})"),
            None => {}
        }
        let mut lines = Vec::from_iter(Some(line.trim().to_owned()).filter(|line| !line.is_empty()));
        lines.extend(self.children.iter().flat_map(Self::outline));
        if self.kind == "row" && !lines.is_empty() { vec![lines.join(" | ")] } else { lines }
    }
}
