//! The three wrappings of a saved report: a JSON file, that JSON inside an HTML page, and a URL
//! fragment `report=VERSION.DATA`, where the data is the JSON as a zlib stream in URL-safe base64.

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use miniz_oxide::inflate::TINFLStatus;
use serde::Deserialize;

use super::{SavedReport, v1};

const FRAGMENT_KEY: &str = "report=";
const HTML_START: &str = "id=\"offlink-report\">";
const MAX_JSON_BYTES: usize = 128 << 20;

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::URL_SAFE,
    GeneralPurposeConfig::new()
        .with_encode_padding(false)
        .with_decode_allow_trailing_bits(true)
        .with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

/// Why a shared report cannot be opened.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ShareError {
    /// The text is something else altogether.
    #[error(
        "this is not an offlink share link or saved report; `offlink share` makes those, and `offlink plan --json` does not"
    )]
    NotAReport,
    /// Its end is missing.
    #[error("this report is cut off; copy all of it again, or ask for it as a file")]
    CutOff,
    /// It expands beyond any real link's report.
    #[error("this report expands to more than {} MiB, which is more than offlink opens", MAX_JSON_BYTES >> 20)]
    TooLarge,
    /// It has a format version that this release does not know.
    #[error("this report has format version {0}, from a newer offlink; update offlink to open it")]
    TooNew(u32),
    /// It has been altered.
    #[error("this report is damaged: {0}")]
    Damaged(String),
}

impl SavedReport {
    pub fn to_file(&self) -> String {
        self.json() + "\n"
    }

    /// The part of a share link after `#`.
    pub fn to_fragment(&self) -> String {
        let compressed = miniz_oxide::deflate::compress_to_vec_zlib(self.json().as_bytes(), 9);
        format!("{FRAGMENT_KEY}{}.{}", v1::VERSION, BASE64.encode(compressed))
    }

    fn json(&self) -> String {
        serde_json::to_string(&v1::Saved::of(&self.link, self.rules)).expect("the saved form is plain data")
    }

    /// Opens a share link of any host, its fragment alone, or the text of a JSON or HTML report.
    pub fn open(text: &str) -> Result<Self, ShareError> {
        let text = text.trim_start_matches('\u{feff}').trim();
        let fenced = text.strip_prefix("```").and_then(|rest| rest.strip_suffix("```"));
        let text = fenced.map_or(text, |inside| inside.trim_start_matches("json").trim());
        if text.starts_with('{') {
            return from_json(text.as_bytes());
        }
        if text.starts_with('<')
            && let Some((_, rest)) = text.split_once(HTML_START)
        {
            return from_json(rest.split("</script>").next().unwrap_or(rest).as_bytes());
        }
        // Mail programs wrap long lines, and some sites escape the punctuation of a fragment.
        let unwrapped: String = text.split_whitespace().collect();
        let unwrapped = unwrapped.replace("%23", "#").replace("%3D", "=").replace("\\_", "_");
        let starts_fragment = |&(at, _): &(usize, &str)| at == 0 || unwrapped[..at].ends_with(['#', '&']);
        let (at, _) =
            unwrapped.match_indices(FRAGMENT_KEY).find(starts_fragment).ok_or(ShareError::NotAReport)?;
        from_fragment(&unwrapped[at + FRAGMENT_KEY.len()..])
    }
}

fn check_version(version: u32) -> Result<(), ShareError> {
    match version {
        0 => Err(ShareError::NotAReport),
        1..=v1::VERSION => Ok(()),
        _ => Err(ShareError::TooNew(version)),
    }
}

fn from_fragment(value: &str) -> Result<SavedReport, ShareError> {
    let (version, rest) = value.split_once('.').ok_or(ShareError::CutOff)?;
    check_version(version.parse().map_err(|_| ShareError::NotAReport)?)?;
    let data =
        rest.split(|c: char| !c.is_ascii_alphanumeric() && c != '-' && c != '_').next().unwrap_or(rest);
    // A lone last character holds no whole byte; the stream's own end shows whether any is missing.
    let whole = &data[..data.len() - usize::from(data.len() % 4 == 1)];
    let compressed = BASE64.decode(whole).map_err(|error| ShareError::Damaged(error.to_string()))?;
    let json = miniz_oxide::inflate::decompress_to_vec_zlib_with_limit(&compressed, MAX_JSON_BYTES);
    from_json(&json.map_err(|error| match error.status {
        TINFLStatus::FailedCannotMakeProgress | TINFLStatus::NeedsMoreInput => ShareError::CutOff,
        TINFLStatus::HasMoreOutput => ShareError::TooLarge,
        _ => ShareError::Damaged("some of its characters were changed or lost".into()),
    })?)
}

fn from_json(json: &[u8]) -> Result<SavedReport, ShareError> {
    #[derive(Deserialize)]
    struct Header {
        #[serde(default)]
        format: String,
        #[serde(default)]
        version: u32,
    }
    if json.len() > MAX_JSON_BYTES {
        return Err(ShareError::TooLarge);
    }
    let damaged = |error: serde_json::Error| {
        if error.is_eof() { ShareError::CutOff } else { ShareError::Damaged(error.to_string()) }
    };
    let header: Header = serde_json::from_slice(json).map_err(damaged)?;
    if header.format != v1::FORMAT {
        return Err(ShareError::NotAReport);
    }
    check_version(header.version)?;
    serde_json::from_slice::<v1::Saved>(json).map_err(damaged)?.restore()
}
