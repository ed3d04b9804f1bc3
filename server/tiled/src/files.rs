//! The files that a map refers to.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use coldflame_engine::content::Asset;
use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};
use serde_json::{Value as Json, json};

use crate::limits::{ALL_FILES_BYTES_MAX, DETAIL_BYTES_MAX, PICTURE_BYTES_MAX, PICTURE_PIXELS_MAX};
use crate::model;
use crate::tmx::Document;
use crate::xml::Element;

/// The path without `.`, and with `..` only at its start. Tiled goes by the text too, and not by links.
pub fn cleaned(path: &Path) -> PathBuf {
    let mut clean = PathBuf::new();
    for part in path.components() {
        match (part, clean.components().next_back()) {
            (Component::CurDir, _) | (Component::ParentDir, Some(Component::RootDir)) => {}
            (Component::ParentDir, Some(Component::Normal(_))) => drop(clean.pop()),
            _ => clean.push(part),
        }
    }
    clean
}

/// The file that `file` means by `reference`, which Windows may have written.
pub(crate) fn beside(file: &Path, reference: &str) -> PathBuf {
    cleaned(&file.parent().unwrap_or(file).join(reference.replace('\\', "/")))
}

#[derive(Clone)]
pub(crate) struct Picture {
    asset: Asset,
    pub(crate) width: u32,
    pub(crate) height: u32,
}

impl Picture {
    pub(crate) fn for_the_sheet(&self, transparent: Option<&str>) -> Json {
        let mut picture = json!({ "asset": self.asset.id(), "width": self.width, "height": self.height });
        if let Some(colour) = transparent.and_then(model::colour) {
            picture["transparent"] = model::css(colour)[.."#rrggbb".len()].into();
        }
        picture
    }
}

pub(crate) struct Files<'a> {
    read: &'a mut dyn FnMut(&Path) -> Result<Vec<u8>>,
    pictures: BTreeMap<PathBuf, Picture>,
    bytes: usize,
    detail: usize,
}

impl<'a> Files<'a> {
    pub(crate) fn new(read: &'a mut dyn FnMut(&Path) -> Result<Vec<u8>>) -> Self {
        Self { read, pictures: BTreeMap::new(), bytes: 0, detail: 0 }
    }

    fn bytes(&mut self, path: &Path) -> Result<Vec<u8>> {
        ensure!(self.bytes <= ALL_FILES_BYTES_MAX, "the map's files are over {} MiB", ALL_FILES_BYTES_MAX >> 20);
        (self.read)(path).inspect(|bytes| self.bytes += bytes.len())
    }

    /// Counts what the files have been made into.
    pub(crate) fn charge(&mut self, bytes: usize) -> Result<()> {
        self.detail += bytes;
        let limit = DETAIL_BYTES_MAX >> 20;
        ensure!(self.detail <= DETAIL_BYTES_MAX, "the map's objects and properties come to over {limit} MiB");
        Ok(())
    }

    /// Its text says which format it has, whatever its name.
    pub(crate) fn document<T: Document>(&mut self, path: &Path) -> Result<T> {
        let bytes = self.bytes(path)?;
        let text = text(&bytes);
        match text.trim_start().bytes().next() {
            Some(b'{') => serde_json::from_str(&text).with_context(|| format!("it is not a {} of Tiled's", T::NAME)),
            Some(b'<') if Element::parse_root(&text).is_none_or(|root| root.name == T::NAME) => {
                T::from_xml(&Element::parse(&text)?)
            }
            None => bail!("it is empty"),
            _ => bail!("it is not a {} of Tiled's, in XML or JSON", T::NAME),
        }
    }

    /// Its size is its own and not what the map remembers, as in Tiled.
    pub(crate) fn picture(&mut self, path: &Path) -> Result<Picture> {
        if let Some(picture) = self.pictures.get(path) {
            return Ok(picture.clone());
        }
        let mut read = || {
            let bytes = self.bytes(path)?;
            ensure!(bytes.len() <= PICTURE_BYTES_MAX, "it is over {} MiB", PICTURE_BYTES_MAX >> 20);
            let raster = imagesize::blob_size(&bytes).ok().map(|size| [size.width as f64, size.height as f64]);
            let size = raster.or_else(|| size_of_svg(&bytes)).context("it is not a PNG, JPEG, WebP or SVG file")?;
            let [width, height] = size.map(|pixels| pixels.round() as u32);
            ensure!(
                width.min(height) > 0 && width.max(height) <= PICTURE_PIXELS_MAX,
                "it is {width} x {height} pixels, and each side has to be from 1 to {PICTURE_PIXELS_MAX}"
            );
            Ok(Picture { asset: Asset::new(bytes), width, height })
        };
        let picture = read().with_context(|| format!("the picture {}", path.display()))?;
        self.pictures.insert(path.to_owned(), picture.clone());
        Ok(picture)
    }

    pub(crate) fn into_pictures(self) -> BTreeMap<PathBuf, Asset> {
        self.pictures.into_iter().map(|(path, picture)| (path, picture.asset)).collect()
    }
}

/// UTF-8, or what a byte order mark says, or else what an editor on Windows has saved.
fn text(bytes: &[u8]) -> Cow<'_, str> {
    let encoding: &Encoding = if str::from_utf8(bytes).is_ok() { UTF_8 } else { WINDOWS_1252 };
    encoding.decode(bytes).0
}

fn size_of_svg(bytes: &[u8]) -> Option<[f64; 2]> {
    let svg = Element::parse_root(&text(bytes)).filter(|root| root.name == "svg")?;
    let pixels = |name| svg.attribute(name)?.trim().trim_end_matches("px").parse().ok();
    let view = svg.attribute("viewBox").unwrap_or_default().split([' ', ',']).filter_map(|each| each.parse().ok());
    Some(match (pixels("width").zip(pixels("height")), &Vec::from_iter(view)[..]) {
        (Some((width, height)), _) | (None, &[_, _, width, height]) => [width, height],
        _ => [0.0; 2],
    })
}
