//! Merges the shards of a render.

use super::provenance::check_equal;
use super::saved::SavedRender;
use super::shard::{Shard, Share};
use crate::error::{Error, Result};
use crate::progress::Progress;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

/// The render that the shards at `paths` make up. One shard at a time is in memory.
pub fn merge(paths: &[PathBuf], progress: &dyn Progress) -> Result<SavedRender> {
    let Some((first_path, other_paths)) = paths.split_first() else { return Err(Error::new("there are no shards")) };
    progress.begin("merging", other_paths.len() as u64);
    let (mut whole, first) = read_shard(first_path)?;
    let mut seen = HashMap::from([(first.shard.number, first_path)]);
    for path in other_paths {
        let (part, share) = read_shard(path)?;
        let fix = format!("merge only shards of the same render as {}", first_path.display());
        check_same_render((&part, share), (&whole, first)).map_err(|error| error.with_fix(fix).in_file(path))?;
        if let Some(twin) = seen.insert(share.shard.number, path) {
            let message = format!("it is shard {}, and so is {}", share.shard, twin.display());
            return Err(Error::new(message).with_fix("give each shard once").in_file(path));
        }
        whole.run.film.merge(&part.run.film);
        whole.run.totals.merge(&part.run.totals);
        whole.aovs = whole.aovs.or(part.aovs);
        progress.advance(1);
    }
    check_none_missing(&seen, first.shard.count)?;
    whole.run.share = None;
    Ok(whole)
}

fn read_shard(path: &Path) -> Result<(SavedRender, Share)> {
    let saved = SavedRender::read(path)?;
    let Some(share) = saved.run.share else {
        return Err(Error::new("it is not a shard").with_fix("render each part with --shard I/N").in_file(path));
    };
    let (done, due) = (saved.run.spp(), share.spp(saved.run.batch_spp));
    if done != due {
        let message = format!("shard {} was cut off at {done} of its {due} spp", share.shard);
        return Err(Error::new(message).with_fix("repeat its command with --resume").in_file(path));
    }
    Ok((saved, share))
}

fn check_same_render((part, share): (&SavedRender, Share), (first, first_share): (&SavedRender, Share)) -> Result<()> {
    part.check_same_samples(first)?;
    check_equal("version of shadowref", &part.provenance.version, &first.provenance.version)?;
    check_equal("--spp", share.total_spp, first_share.total_spp)?;
    check_equal("number of shards", share.shard.count, first_share.shard.count)?;
    check_equal("batch size", part.run.batch_spp, first.run.batch_spp)
}

fn check_none_missing(seen: &HashMap<u32, &PathBuf>, count: u32) -> Result<()> {
    const NAMED: usize = 20;
    let missing = (1..=count).filter(|number| !seen.contains_key(number)).map(|number| Shard { number, count });
    let mut names: Vec<_> = missing.take(NAMED).map(|shard| shard.to_string()).collect();
    match count as usize - seen.len() {
        0 => return Ok(()),
        missing if missing > NAMED => names.push(format!("and {} more", missing - NAMED)),
        _ => {}
    }
    Err(Error::new(format!("shards are missing: {}", names.join(", "))).with_fix("render them, and name every part"))
}
