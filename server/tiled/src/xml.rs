//! XML as a tree, of bounded depth and size.

use std::str::FromStr;

use anyhow::{Context, anyhow, bail, ensure};
use coldflame_engine::text::quoted;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use crate::limits::{XML_DEPTH_MAX, XML_ELEMENTS_MAX};

#[derive(Default)]
pub(crate) struct Element {
    pub(crate) name: String,
    attributes: Vec<(String, String)>,
    pub(crate) children: Vec<Element>,
    pub(crate) text: String,
    /// The ids of its `<tile gid>` children, of which a layer can have millions.
    pub(crate) tiles: Vec<u32>,
    line: usize,
}

impl Element {
    pub(crate) fn parse(text: &str) -> anyhow::Result<Self> {
        let (mut reader, mut open) = (Reader::from_str(text), Vec::<Self>::new());
        reader.config_mut().expand_empty_elements = true;
        let (mut elements, mut line, mut counted) = (0, 1, 0);
        loop {
            let read = reader.buffer_position() as usize;
            line +=
                text.as_bytes().get(counted..read).unwrap_or_default().iter().filter(|byte| **byte == b'\n').count();
            counted = read;
            let at_fault = |error: &dyn std::fmt::Display| anyhow!("line {line}: {error}");
            match (reader.read_event().map_err(|error| at_fault(&error))?, open.last_mut()) {
                (Event::Start(start), _) => {
                    ensure!(open.len() < XML_DEPTH_MAX, "line {line}: elements are over {XML_DEPTH_MAX} deep");
                    open.push(Self::begin(&start, line).map_err(|error| at_fault(&error))?);
                }
                (Event::End(_), _) => match (open.pop().unwrap_or_default(), open.last_mut()) {
                    (root, None) => return Ok(root),
                    (tile, Some(parent)) if tile.name == "tile" && matches!(&*parent.name, "data" | "chunk") => {
                        parent.tiles.push(tile.number("gid")?.unwrap_or(0));
                    }
                    (child, Some(parent)) => {
                        elements += 1;
                        ensure!(elements <= XML_ELEMENTS_MAX, "it has over {XML_ELEMENTS_MAX} elements");
                        parent.children.push(child);
                    }
                },
                (Event::Text(text), Some(parent)) => parent.text += &text.xml10_content(),
                (Event::CData(text), Some(parent)) => parent.text += &text.xml10_content(),
                (Event::GeneralRef(name), Some(parent)) => {
                    let written = format!("&{};", name.xml10_content());
                    parent.text += &quick_xml::escape::unescape(&written).map_err(|error| at_fault(&error))?;
                }
                (Event::Eof, _) => bail!("line {line}: the file ends too early"),
                _ => {}
            }
        }
    }

    /// The first element alone, without reading on.
    pub(crate) fn parse_root(text: &str) -> Option<Self> {
        let mut reader = Reader::from_str(text);
        loop {
            match reader.read_event().ok()? {
                Event::Start(start) | Event::Empty(start) => {
                    let bare = || Self { name: start.local_name().as_ref().to_owned(), ..Self::default() };
                    // Some editors define entities for their namespaces.
                    return Some(Self::begin(&start, 1).unwrap_or_else(|_| bare()));
                }
                Event::Eof => return None,
                _ => {}
            }
        }
    }

    fn begin(start: &BytesStart<'_>, line: usize) -> quick_xml::Result<Self> {
        let mut element = Self { name: start.local_name().as_ref().to_owned(), line, ..Self::default() };
        for attribute in start.attributes().with_checks(false) {
            let attribute = attribute?;
            let value = attribute.normalized_value(XmlVersion::Implicit1_0)?;
            element.attributes.push((attribute.key.as_ref().to_owned(), value.into_owned()));
        }
        Ok(element)
    }

    pub(crate) fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    pub(crate) fn owned(&self, name: &str) -> Option<String> {
        self.attribute(name).map(str::to_owned)
    }

    pub(crate) fn number<T: FromStr>(&self, name: &str) -> anyhow::Result<Option<T>> {
        let Some(text) = self.attribute(name) else { return Ok(None) };
        let is_finite = text.trim().parse().is_ok_and(f64::is_finite);
        let number = text.trim().parse().ok().filter(|_| is_finite);
        number.map(Some).with_context(|| self.mistake(&format!("cannot have {} as its `{name}`", quoted(text))))
    }

    pub(crate) fn flag(&self, name: &str) -> Option<bool> {
        self.attribute(name).map(|text| !matches!(text, "0" | "false"))
    }

    pub(crate) fn child(&self, name: &str) -> Option<&Self> {
        self.children.iter().find(|child| child.name == name)
    }

    pub(crate) fn all<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a Self> {
        self.children.iter().filter(move |child| child.name == name)
    }

    pub(crate) fn mistake(&self, what: &str) -> String {
        format!("line {}: {} {what}", self.line, quoted(&self.name))
    }
}
