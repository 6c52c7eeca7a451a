//! Texture objects over a texture's own linear memory.

use std::ptr::null;
use std::sync::Arc;

use cudarc::driver::sys::{self, CUaddress_mode, CUdevice_attribute::*};
use cudarc::driver::{CudaContext, DriverError};
use msl_package::texture::{
    ChannelOrder, Encoding, Numeric, Packing, SamplerAddressMode, SamplerBorderColor, SamplerMinMagFilter, SamplerWord,
};

use super::{Cuda, cannot, check, words};
use crate::Result;
use crate::backend::texture_units::{Plane, TextureObject, TextureUnits};

/// The units round a coordinate before they scale it, which on a longer side shows in the weights.
const LONGEST_SIDE: u32 = 4096;

pub struct Units {
    context: Arc<CudaContext>,
    alignment: u64,
    row_alignment: u32,
    max_row_bytes: u32,
}

impl Units {
    pub fn new(context: &Arc<CudaContext>) -> Result<Self, DriverError> {
        Ok(Self {
            context: context.clone(),
            alignment: context.attribute(CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT)? as u64,
            row_alignment: context.attribute(CU_DEVICE_ATTRIBUTE_TEXTURE_PITCH_ALIGNMENT)? as u32,
            max_row_bytes: context.attribute(CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LINEAR_PITCH)? as u32,
        })
    }
}

impl TextureUnits for Units {
    /// Coarse weights cost a byte at most one step, and a wider channel many. The units' sRGB curve may not be exact.
    fn filter(&self, encoding: Encoding) -> bool {
        encoding.packing == Packing::Each8 && encoding.numeric == Numeric::Unorm && encoding.order != ChannelOrder::Abgr
    }

    fn row_alignment(&self) -> u32 {
        self.row_alignment
    }

    fn reach(&self, plane: &Plane) -> bool {
        plane.size.iter().all(|&side| side <= LONGEST_SIDE)
            && plane.address.is_multiple_of(self.alignment)
            && plane.row_bytes.is_multiple_of(self.row_alignment)
            && plane.row_bytes <= self.max_row_bytes
    }

    fn new_object(&self, plane: &Plane, sampler: &SamplerWord) -> Result<Box<dyn TextureObject>> {
        let (resource, state, mut word) = (resource(plane), state(sampler), 0);
        // SAFETY: the pointers are to locals, and the view is optional.
        let create = |()| check(unsafe { sys::cuTexObjectCreate(&mut word, &resource, &state, null()) });
        let outcome = self.context.bind_to_thread().map_err(words).and_then(create);
        outcome.map_err(cannot::<Cuda>("make a texture object"))?;
        Ok(Box::new(Object { context: self.context.clone(), word }))
    }
}

fn resource(&Plane { address, size: [width, height], row_bytes, encoding }: &Plane) -> sys::CUDA_RESOURCE_DESC {
    // SAFETY: all zeros is a resource of the first type.
    let mut resource: sys::CUDA_RESOURCE_DESC = unsafe { std::mem::zeroed() };
    resource.resType = sys::CUresourcetype::CU_RESOURCE_TYPE_PITCH2D;
    resource.res.pitch2D.devPtr = address;
    resource.res.pitch2D.format = sys::CUarray_format::CU_AD_FORMAT_UNSIGNED_INT8;
    resource.res.pitch2D.numChannels = encoding.channels.into();
    resource.res.pitch2D.width = width as usize;
    resource.res.pitch2D.height = height as usize;
    resource.res.pitch2D.pitchInBytes = row_bytes as usize;
    resource
}

fn state(sampler: &SamplerWord) -> sys::CUDA_TEXTURE_DESC {
    // SAFETY: all zeros is the default state.
    let mut state: sys::CUDA_TEXTURE_DESC = unsafe { std::mem::zeroed() };
    if sampler.mag_filter == SamplerMinMagFilter::Linear {
        state.filterMode = sys::CUfilter_mode::CU_TR_FILTER_MODE_LINEAR;
    }
    state.addressMode = sampler.address.map(|mode| match mode {
        SamplerAddressMode::Repeat => CUaddress_mode::CU_TR_ADDRESS_MODE_WRAP,
        SamplerAddressMode::MirrorRepeat => CUaddress_mode::CU_TR_ADDRESS_MODE_MIRROR,
        SamplerAddressMode::ClampToZero | SamplerAddressMode::ClampToBorderColor => {
            CUaddress_mode::CU_TR_ADDRESS_MODE_BORDER
        }
        // The kernel mirrors the coordinate for `MirrorClampToEdge`.
        _ => CUaddress_mode::CU_TR_ADDRESS_MODE_CLAMP,
    });
    state.borderColor = match sampler.border_color {
        SamplerBorderColor::OpaqueWhite => [1.0; 4],
        SamplerBorderColor::OpaqueBlack => [0.0, 0.0, 0.0, 1.0],
        _ => [0.0; 4],
    };
    state.flags = if sampler.normalized_coordinates { sys::CU_TRSF_NORMALIZED_COORDINATES } else { 0 };
    state
}

struct Object {
    context: Arc<CudaContext>,
    word: u64,
}

impl TextureObject for Object {
    fn word(&self) -> u64 {
        self.word
    }
}

impl Drop for Object {
    fn drop(&mut self) {
        if self.context.bind_to_thread().is_ok() {
            // SAFETY: work in flight holds its objects, so none of this one's is left.
            unsafe { sys::cuTexObjectDestroy(self.word) };
        }
    }
}
