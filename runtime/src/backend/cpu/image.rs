//! Loads the shared object of a kernel.

use std::error::Error;
use std::ffi::{c_int, c_void};
use std::fs::File;
use std::io::Write;
use std::ops::Range;
use std::os::fd::AsRawFd;
use std::sync::atomic::{AtomicU64, Ordering};

use libloading::Library;
use memfd::MemfdOptions;
use msl_package::abi::Kernel;
use msl_package::cpu::{Entry, NEEDS_SYMBOL, Needs};

pub struct Image {
    pub entry: Entry,
    pub needs: Needs,
    /// The addresses of its instructions.
    pub code: Range<usize>,
    _library: Library,
}

impl Image {
    pub fn load(kernel: &Kernel) -> Result<Self, Box<dyn Error>> {
        let mut file = MemfdOptions::new().create("msl-kernel")?.into_file();
        file.write_all(&kernel.code)?;
        // SAFETY: an image has no initialisers, and its two symbols have the types that the launch ABI gives them.
        unsafe {
            // The loader's own words, which name the cause, are the error's source.
            let library =
                Library::new(fresh_path(&file)).map_err(|error| error.source().unwrap_or(&error).to_string())?;
            let entry = *library.get::<Entry>(kernel.symbol.as_str())?;
            let needs = library.get::<*const Needs>(NEEDS_SYMBOL)?.read();
            Ok(Self { entry, needs, code: segment_around(entry as usize), _library: library })
        }
    }
}

/// The loaded segment that holds the address.
fn segment_around(address: usize) -> Range<usize> {
    unsafe extern "C" fn widen(object: *mut libc::dl_phdr_info, _: usize, range: *mut c_void) -> c_int {
        // SAFETY: the loader describes one object, and passes on the pointer that it was given below.
        let (object, range) = unsafe { (&*object, &mut *range.cast::<Range<usize>>()) };
        // SAFETY: that is how many headers the object has.
        let headers = unsafe { std::slice::from_raw_parts(object.dlpi_phdr, object.dlpi_phnum.into()) };
        let mut segments = headers.iter().filter(|header| header.p_type == libc::PT_LOAD).map(|header| {
            let start = (object.dlpi_addr + header.p_vaddr) as usize;
            start..start + header.p_memsz as usize
        });
        segments.find(|segment| segment.contains(&range.start)).map(|segment| *range = segment).is_some().into()
    }
    let mut range = address..address;
    // SAFETY: the callback takes a range, which outlives the call.
    unsafe { libc::dl_iterate_phdr(Some(widen), (&raw mut range).cast()) };
    range
}

/// The loader answers a path that it has seen with the object that it loaded then, and descriptors are reused. Keeping
/// each one open would use them up, so a serial number is spelled into the path, a bit to each `./` or `/`.
fn fresh_path(file: &File) -> String {
    static SERIAL: AtomicU64 = AtomicU64::new(0);
    let serial = format!("{:b}", SERIAL.fetch_add(1, Ordering::Relaxed)).replace('0', "/").replace('1', "./");
    format!("/proc/self/fd/{serial}{}", file.as_raw_fd())
}
