//! A PLY file's header: its encoding, and its elements with their properties.

use crate::error::{Error, Result};
use crate::files;

const MOST_BYTES: usize = 1 << 20;

#[derive(Clone, Copy, PartialEq)]
pub enum Encoding {
    Text,
    LittleEndian,
    BigEndian,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Scalar {
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    F32,
    F64,
}

pub struct Property {
    /// In lower case.
    pub name: String,
    pub kind: Scalar,
    /// The type of a list's length.
    pub list: Option<Scalar>,
}

pub struct Element {
    pub name: String,
    pub count: usize,
    pub properties: Vec<Property>,
}

pub struct Header {
    pub encoding: Encoding,
    pub elements: Vec<Element>,
    /// What MeshLab's `comment TextureFile` lines name.
    pub textures: Vec<String>,
}

impl Scalar {
    fn named(name: &str) -> Result<Self> {
        Ok(match name {
            "char" | "int8" => Self::I8,
            "uchar" | "uint8" => Self::U8,
            "short" | "int16" => Self::I16,
            "ushort" | "uint16" => Self::U16,
            "int" | "int32" => Self::I32,
            "uint" | "uint32" => Self::U32,
            "float" | "float32" => Self::F32,
            "double" | "float64" => Self::F64,
            _ => {
                return Err(Error::unknown(
                    "type",
                    name,
                    ["char", "uchar", "short", "ushort", "int", "uint", "float", "double"],
                ));
            }
        })
    }

    pub fn bytes(self) -> usize {
        [1, 1, 2, 2, 4, 4, 4, 8][self as usize]
    }
}

impl Element {
    /// The index of the first property with one of `names`.
    pub fn find(&self, names: &[&str]) -> Option<usize> {
        self.properties.iter().position(|property| names.contains(&&*property.name))
    }
}

/// The header, and the bytes after it.
pub fn split(bytes: &[u8]) -> Result<(Header, &[u8])> {
    let start = &bytes[..bytes.len().min(MOST_BYTES)];
    let is_end = |&at: &usize| at > 0 && b"\r\n".contains(&start[at - 1]);
    let end = memchr::memmem::find_iter(start, b"end_header").find(is_end);
    let text = files::text_of(&start[..end.unwrap_or(start.len())]).replace("\r\n", "\n").replace('\r', "\n");
    if !text.trim_start().to_lowercase().starts_with("ply") {
        return Err(Error::new("it does not begin with `ply`").with_fix("export it as PLY again"));
    }
    let mut body = &bytes[end.ok_or_else(|| Error::damaged("its header has no `end_header`"))? + "end_header".len()..];
    // Binary data may begin with a line feed, so the last line is taken to end as the others do.
    let ending: &[u8] =
        if memchr::memmem::find(&start[..start.len().min(16)], b"\r\n").is_some() { b"\r\n" } else { b"\n" };
    body = &body[body.iter().take_while(|byte| **byte == b' ').count()..];
    body = body.strip_prefix(ending).or(body.strip_prefix(b"\r\n")).or(body.get(1..)).unwrap_or_default();

    let mut header = Header { encoding: Encoding::Text, elements: Vec::new(), textures: Vec::new() };
    for (line, number) in text.lines().zip(1..) {
        header.add(line).map_err(|error| error.at_line(number, line))?;
    }
    Ok((header, body))
}

impl Header {
    /// Lines of free text are ignored: old exporters write them.
    fn add(&mut self, line: &str) -> Result<()> {
        let folded = line.to_ascii_lowercase();
        let property = match folded.split_whitespace().collect::<Vec<_>>()[..] {
            ["format", name, ..] => {
                let known = [
                    ("ascii", Encoding::Text),
                    ("binary_little_endian", Encoding::LittleEndian),
                    ("binary_big_endian", Encoding::BigEndian),
                ];
                let found = known.into_iter().find(|(known, _)| *known == name);
                self.encoding = found.ok_or_else(|| Error::unknown("format", name, known.map(|it| it.0)))?.1;
                return Ok(());
            }
            ["comment", "texturefile", ..] => {
                self.textures
                    .extend(folded.find("texturefile").map(|at| line[at + "texturefile".len()..].trim().to_owned()));
                return Ok(());
            }
            ["element", name, count] => {
                let count = count.parse().map_err(|_| Error::new(format!("`{count}` is not a count")))?;
                self.elements.push(Element { name: name.to_owned(), count, properties: Vec::new() });
                return Ok(());
            }
            ["property", "list", length, kind, name] => {
                Property { name: name.to_owned(), kind: Scalar::named(kind)?, list: Some(Scalar::named(length)?) }
            }
            ["property", kind, name] => Property { name: name.to_owned(), kind: Scalar::named(kind)?, list: None },
            ["element" | "property", ..] => return Err(Error::new("this line has too few words, or too many")),
            _ => return Ok(()),
        };
        let element = self.elements.last_mut().ok_or_else(|| Error::new("a property comes before any element"))?;
        element.properties.push(property);
        Ok(())
    }
}
