//! Lets the `object` crate read a region. It fetches only the tables that it is asked about, so a
//! large file is never read whole.

use object::read::{ReadCache, ReadCacheOps};

use super::region::Region;

pub type Tables<'a> = ReadCache<Cursor<'a>>;

pub fn tables(region: Region) -> Tables {
    ReadCache::new(Cursor { region, position: 0 })
}

pub struct Cursor<'a> {
    region: Region<'a>,
    position: u64,
}

impl ReadCacheOps for Cursor<'_> {
    fn len(&mut self) -> Result<u64, ()> {
        Ok(self.region.size())
    }

    fn seek(&mut self, position: u64) -> Result<u64, ()> {
        self.position = position;
        Ok(position)
    }

    fn read(&mut self, buffer: &mut [u8]) -> Result<usize, ()> {
        let bytes = self.region.after(self.position).first(buffer.len() as u64).bytes().map_err(drop)?;
        buffer[..bytes.len()].copy_from_slice(&bytes);
        self.position += bytes.len() as u64;
        Ok(bytes.len())
    }

    fn read_exact(&mut self, buffer: &mut [u8]) -> Result<(), ()> {
        (self.read(buffer)? == buffer.len()).then_some(()).ok_or(())
    }
}
