//! A map's tilesets, and which of them a global id belongs to.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use coldflame_engine::content::{self as engine, IdRange, TileKind};
use coldflame_engine::text::{printable, quoted};
use coldflame_protocol::tiles::Tile;
use serde_json::{Value as Json, json};

use crate::files::{Files, beside};
use crate::limits::{TILE_PIXELS_MAX, TILESETS_MAX};
use crate::model::{self, Properties};

/// One past the highest global id.
const IDS_END: u32 = 1 << 28;

/// What a tileset says of one tile.
#[derive(Default)]
pub(crate) struct Detail {
    pub(crate) class: String,
    pub(crate) properties: Properties,
    has_shapes: bool,
    /// Set if it has a picture of its own.
    size: Option<[u32; 2]>,
}

pub(crate) struct Tileset {
    name: String,
    columns: u32,
    /// The tiles that are cut from its picture.
    count: u32,
    tile_size: [u32; 2],
    /// The point of a tile object that is at its place, in shares of its size.
    pub(crate) anchor: [f64; 2],
    details: BTreeMap<u32, Detail>,
    sheet: Json,
}

/// A tile, as its tileset has it.
pub(crate) struct Found<'a> {
    pub(crate) tileset: &'a Tileset,
    pub(crate) detail: Option<&'a Detail>,
    pub(crate) size: [u32; 2],
}

struct Entry {
    first: u32,
    /// Its own file, if it has one.
    file: Option<PathBuf>,
    /// One that cannot be read is an error only where a tile of it is used, as maps often list more than they need.
    tileset: Result<Tileset, String>,
}

/// Sorted by their first ids.
pub(crate) struct Tilesets(Vec<Entry>);

impl Tilesets {
    pub(crate) fn read(mut written: Vec<model::Tileset>, map: &Path, files: &mut Files<'_>) -> Result<Self> {
        written.sort_by_key(|tileset| tileset.firstgid);
        let mut tilesets = Self(Vec::new());
        for tileset in written {
            tilesets.add(tileset, map, files)?;
        }
        Ok(tilesets)
    }

    fn add(&mut self, written: model::Tileset, within: &Path, files: &mut Files<'_>) -> Result<()> {
        ensure!(self.0.len() < TILESETS_MAX, "it has over {TILESETS_MAX} tilesets");
        let (first, file) = (written.firstgid, written.source.as_ref().map(|source| beside(within, source)));
        let name = file.as_ref().map_or_else(|| quoted(&written.name), |file| file.display().to_string());
        ensure!((1..IDS_END).contains(&first), "the tileset {name} cannot start at the id {first}");
        let tileset = match &file {
            Some(file) => files.document(file).and_then(|written| Tileset::new(written, file, files)),
            None => Tileset::new(written, within, files),
        };
        files.charge(0)?;
        self.0.push(Entry { first, file, tileset: tileset.map_err(|error| format!("the tileset {name}: {error:#}")) });
        Ok(())
    }

    /// The first id of the tileset that a template names, which is added if the map does not list it.
    pub(crate) fn first_of(&mut self, source: &str, template: &Path, files: &mut Files<'_>) -> Result<u32> {
        let file = Some(beside(template, source));
        if let Some(entry) = self.0.iter().find(|entry| entry.file == file) {
            return Ok(entry.first);
        }
        let after = |last: &Entry| last.first.saturating_add(last.tileset.as_ref().map_or(1, Tileset::span));
        let firstgid = self.0.last().map_or(1, after);
        self.add(model::Tileset { firstgid, source: Some(source.into()), ..Default::default() }, template, files)?;
        Ok(firstgid)
    }

    pub(crate) fn find(&self, tile: Tile) -> Result<Found<'_>> {
        let unknown = || anyhow!("no tileset has the tile {}", tile.id());
        let entry = self.0[..self.0.partition_point(|entry| entry.first <= tile.id())].last().ok_or_else(unknown)?;
        let (tileset, id) = (entry.tileset.as_ref().map_err(|why| anyhow!("{why}"))?, tile.id() - entry.first);
        let detail = tileset.details.get(&id);
        let size = detail.and_then(|detail| detail.size).or((id < tileset.count).then_some(tileset.tile_size));
        Ok(Found { tileset, detail, size: size.ok_or_else(unknown)? })
    }

    /// Those that could be read, each with the ids that are its to give.
    fn sound(&self) -> impl Iterator<Item = (IdRange, &Tileset)> {
        let ends = self.0.iter().skip(1).map(|next| next.first).chain([IDS_END]);
        let all = self.0.iter().zip(ends);
        all.filter_map(|(entry, end)| Some((IdRange { first: entry.first, end }, entry.tileset.as_ref().ok()?)))
    }

    pub(crate) fn ids(&self) -> Vec<IdRange> {
        let mut ranges: Vec<IdRange> = Vec::new();
        for (own, tileset) in self.sound() {
            let pictured = tileset.details.iter().filter(|(_, detail)| detail.size.is_some());
            for (from, to) in [(0, tileset.count)].into_iter().chain(pictured.map(|(id, _)| (*id, id + 1))) {
                let [first, end] = [from, to].map(|id| own.first.saturating_add(id).min(own.end));
                match ranges.last_mut() {
                    Some(last) if last.end >= first => last.end = last.end.max(end),
                    _ => ranges.extend((first < end).then_some(IdRange { first, end })),
                }
            }
        }
        ranges
    }

    pub(crate) fn places(&self) -> Vec<engine::Tileset> {
        let place = |(own, Tileset { name, columns, .. }): (IdRange, &Tileset)| engine::Tileset {
            name: name.clone(),
            first: own.first,
            columns: *columns,
        };
        self.sound().map(place).collect()
    }

    pub(crate) fn kinds(&self) -> Vec<TileKind> {
        let mut kinds = Vec::new();
        for (own, tileset) in self.sound() {
            for (id, Detail { class, properties, has_shapes, .. }) in tileset.details.range(..own.end - own.first) {
                if *has_shapes || !class.is_empty() || !properties.0.is_empty() {
                    let (id, class, properties) = (own.first + id, class.clone(), properties.fields());
                    kinds.push(TileKind { id, class, properties, has_shapes: *has_shapes });
                }
            }
        }
        kinds
    }

    pub(crate) fn for_the_sheet(&self) -> Vec<Json> {
        let with_first = |(own, tileset): (IdRange, &Tileset)| {
            let mut sheet = tileset.sheet.clone();
            sheet["first"] = own.first.into();
            sheet
        };
        self.sound().map(with_first).collect()
    }

    pub(crate) fn notes(&self) -> Vec<String> {
        let faults = self.0.iter().filter_map(|entry| entry.tileset.as_ref().err());
        faults.map(|why| format!("{}; none of its tiles is used, so it is left out", printable(why))).collect()
    }
}

impl Tileset {
    fn new(written: model::Tileset, file: &Path, files: &mut Files<'_>) -> Result<Self> {
        let model::Tileset { tilewidth, tileheight, margin, spacing, tileoffset, .. } = written;
        let mut sheet = json!({
            "tile_width": tilewidth, "tile_height": tileheight, "offset": [tileoffset.x, tileoffset.y],
            "columns": 0, "margin": margin, "spacing": spacing, "tiles": {},
        });
        if written.tilerendersize == "grid" {
            sheet["fit"] = written.fillmode.as_deref().unwrap_or("stretch").into();
        }
        let (mut columns, mut count) = (0, 0);
        if let Some(image) = written.image.as_ref().filter(|image| !image.is_empty()) {
            ensure!(
                tilewidth.min(tileheight) > 0 && tilewidth.max(tileheight).max(margin).max(spacing) <= TILE_PIXELS_MAX,
                "its tiles have to be from 1 to {TILE_PIXELS_MAX} pixels on each side, and as close as that"
            );
            let picture = files.picture(&beside(file, image))?;
            let along = |pixels: u32, tile| (pixels + spacing).saturating_sub(margin) / (tile + spacing);
            columns = along(picture.width, tilewidth);
            count = columns * along(picture.height, tileheight);
            sheet["picture"] = picture.for_the_sheet(written.transparentcolor.as_deref());
            sheet["columns"] = columns.into();
        }
        let mut details = BTreeMap::new();
        for tile in written.tiles {
            ensure!(tile.id < IDS_END, "it has a tile with the id {}, which is too high", tile.id);
            let (mut drawn, mut size) = (serde_json::Map::new(), None);
            if let Some(image) = &tile.image {
                let picture = files.picture(&beside(file, image)).with_context(|| format!("its tile {}", tile.id))?;
                let [width, height] = [tile.width.unwrap_or(picture.width), tile.height.unwrap_or(picture.height)];
                drawn.insert("picture".into(), picture.for_the_sheet(None));
                drawn.insert("rect".into(), json!([tile.x, tile.y, width, height]));
                size = Some([width, height]);
            }
            if !tile.animation.is_empty() {
                let frames = tile.animation.iter().map(|frame| json!([frame.tileid, frame.duration]));
                drawn.insert("animation".into(), frames.collect());
            }
            let class = tile.class.or(tile.kind).unwrap_or_default();
            let parts = 1 + drawn.len() + tile.animation.len();
            files.charge(parts * size_of::<Detail>() + class.len() + tile.properties.weight())?;
            if !drawn.is_empty() {
                sheet["tiles"][tile.id.to_string()] = drawn.into();
            }
            let has_shapes = tile.objectgroup.is_some_and(|shapes| !shapes.objects.is_empty());
            details.insert(tile.id, Detail { class, properties: tile.properties, has_shapes, size });
        }
        for (id, properties) in written.tileproperties {
            files.charge(size_of::<Detail>() + properties.weight())?;
            details.entry(id).or_default().properties = properties;
        }
        let anchor = anchor(&written.objectalignment);
        Ok(Self { name: written.name, columns, count, tile_size: [tilewidth, tileheight], anchor, details, sheet })
    }

    /// How many ids it takes.
    fn span(&self) -> u32 {
        self.count.max(self.details.last_key_value().map_or(1, |(id, _)| id.saturating_add(1)))
    }
}

fn anchor(alignment: &str) -> [f64; 2] {
    if matches!(alignment, "" | "unspecified") {
        return [0.0, 1.0];
    }
    let along = |start, end| match (alignment.contains(start), alignment.contains(end)) {
        (true, _) => 0.0,
        (_, true) => 1.0,
        _ => 0.5,
    };
    [along("left", "right"), along("top", "bottom")]
}
