//! Building instructions that reach memory, and the metadata that describes them.

use std::ptr;

use inkwell::llvm_sys::core::{
    LLVMBuildAtomicCmpXchgSyncScope, LLVMBuildAtomicRMWSyncScope, LLVMBuildFenceSyncScope, LLVMBuildGEPWithNoWrapFlags,
    LLVMGetSyncScopeID, LLVMMDNodeInContext2, LLVMMetadataAsValue, LLVMSetAlignment, LLVMSetAtomicSyncScopeID,
    LLVMSetOrdering, LLVMSetVolatile, LLVMValueAsMetadata,
};
use inkwell::llvm_sys::debuginfo::{LLVMMetadataReplaceAllUsesWith, LLVMTemporaryMDNode};
use inkwell::llvm_sys::{LLVMAtomicRMWBinOp, LLVMGEPFlagNUSW};
use inkwell::module::Linkage;
use inkwell::types::AsTypeRef;
use inkwell::values::{AsValueRef, BasicValue, GlobalValue, InstructionOpcode, InstructionValue, MetadataValue};
use inkwell::{AddressSpace, AtomicOrdering};

use super::emitter::{Emitter, Type, Value, built};

impl<'c> Emitter<'c> {
    /// A variable of the module that nothing outside it sees.
    pub fn global(&self, name: &str, ty: Type<'c>, space: u16, align: u32) -> GlobalValue<'c> {
        let global = self.module.add_global(ty, Some(AddressSpace::from(space)), name);
        global.set_linkage(Linkage::Internal);
        global.set_alignment(align);
        global
    }

    pub fn allocate(&self, ty: Type<'c>, align: Option<u32>) -> Value<'c> {
        let address = built(self.builder.build_alloca(ty, ""));
        if let Some(align) = align {
            // SAFETY: the value is an `alloca`.
            unsafe { LLVMSetAlignment(address.as_value_ref(), align) };
        }
        address.into()
    }

    pub fn cast_pointer(&self, pointer: Value<'c>, space: u16) -> Value<'c> {
        self.cast(InstructionOpcode::AddrSpaceCast, pointer, self.pointer_type(space))
    }

    /// `base + index * stride`, which may leave the object. With `is_exact`, the sum is taken not to wrap.
    pub fn element(&self, base: Value<'c>, index: Value<'c>, stride: u64, is_exact: bool) -> Value<'c> {
        let (unit, index) = match u32::try_from(stride) {
            Ok(_) => (self.bytes_type(stride), index),
            Err(_) => (self.int_type(8), self.binary_with(InstructionOpcode::Mul, index, stride)),
        };
        let flags = if is_exact { LLVMGEPFlagNUSW } else { 0 };
        let (unit, base, mut index) = (unit.as_type_ref(), base.as_value_ref(), index.as_value_ref());
        // SAFETY: one index is passed, and it only steps over whole units.
        self.raw(|builder| unsafe {
            LLVMBuildGEPWithNoWrapFlags(builder, unit, base, &mut index, 1, c"".as_ptr(), flags)
        })
    }

    pub fn offset(&self, base: Value<'c>, bytes: u64) -> Value<'c> {
        if bytes == 0 { base } else { self.element(base, self.i64(bytes), 1, false) }
    }

    pub fn load(&self, ty: Type<'c>, pointer: Value<'c>, align: u32) -> Value<'c> {
        let value = built(self.builder.build_load(ty, pointer.into_pointer_value(), ""));
        // SAFETY: the value is a `load`.
        unsafe { LLVMSetAlignment(value.as_value_ref(), align) };
        value
    }

    /// Loads what nothing changes while the kernel runs.
    pub fn load_invariant(&self, ty: Type<'c>, pointer: Value<'c>, align: u32) -> Value<'c> {
        let value = self.load(ty, pointer, align);
        self.annotate(value, "invariant.load", &[]);
        value
    }

    pub fn store(&self, pointer: Value<'c>, value: Value<'c>, align: u32) -> InstructionValue<'c> {
        let store = built(self.builder.build_store(pointer.into_pointer_value(), value));
        // SAFETY: the instruction is a `store`.
        unsafe { LLVMSetAlignment(store.as_value_ref(), align) };
        store
    }

    /// The ranges are the same or do not overlap.
    pub fn copy(&self, destination: Value<'c>, source: Value<'c>, size: u64, align: u32) {
        let [destination, source] = [destination, source].map(Value::into_pointer_value);
        built(self.builder.build_memcpy(destination, align, source, align, self.i64(size).into_int_value()));
    }

    pub fn zero(&self, destination: Value<'c>, size: u64, align: u32) {
        let (byte, size) = (self.context.i8_type().const_zero(), self.i64(size).into_int_value());
        built(self.builder.build_memset(destination.into_pointer_value(), align, byte, size));
    }

    /// The instruction that was added last.
    pub fn last_instruction(&self) -> InstructionValue<'c> {
        self.current_block().get_last_instruction().expect("an instruction was just added")
    }

    /// Takes a load or a store.
    pub fn make_volatile(&self, access: InstructionValue<'c>) {
        assert!(matches!(access.get_opcode(), InstructionOpcode::Load | InstructionOpcode::Store));
        // SAFETY: the kind of instruction was just checked.
        unsafe { LLVMSetVolatile(access.as_value_ref(), 1) };
    }

    /// Takes a load or a store.
    pub fn make_atomic(&self, access: InstructionValue<'c>, ordering: AtomicOrdering, scope: &str) {
        assert!(matches!(access.get_opcode(), InstructionOpcode::Load | InstructionOpcode::Store));
        // SAFETY: the kind of instruction was just checked.
        unsafe {
            LLVMSetOrdering(access.as_value_ref(), ordering.into());
            LLVMSetAtomicSyncScopeID(access.as_value_ref(), self.scope_id(scope));
        }
    }

    pub fn read_modify_write(
        &self,
        op: LLVMAtomicRMWBinOp,
        [pointer, operand]: [Value<'c>; 2],
        ordering: AtomicOrdering,
        scope: &str,
    ) -> Value<'c> {
        let (pointer, operand, scope) = (pointer.as_value_ref(), operand.as_value_ref(), self.scope_id(scope));
        // SAFETY: the builder and the operands are alive.
        self.raw(|builder| unsafe {
            LLVMBuildAtomicRMWSyncScope(builder, op, pointer, operand, ordering.into(), scope)
        })
    }

    /// Gives the integer that was there before.
    pub fn compare_exchange(&self, operands: [Value<'c>; 3], orderings: [AtomicOrdering; 2], scope: &str) -> Value<'c> {
        let [pointer, expected, new] = operands.map(|value| value.as_value_ref());
        let ([success, failure], scope) = (orderings.map(Into::into), self.scope_id(scope));
        // SAFETY: the builder and the operands are alive.
        let pair = self.raw(|builder| unsafe {
            LLVMBuildAtomicCmpXchgSyncScope(builder, pointer, expected, new, success, failure, scope)
        });
        self.member(pair, 0)
    }

    pub fn divider(&self) {
        let signature = self.function_type(None, &[]);
        let nothing =
            self.context.create_inline_asm(signature, String::new(), "~{memory}".into(), true, false, None, false);
        built(self.builder.build_indirect_call(signature, nothing, &[], ""));
    }

    pub fn fence(&self, ordering: AtomicOrdering, scope: &str) {
        // SAFETY: the builder is alive.
        unsafe {
            LLVMBuildFenceSyncScope(self.builder.as_mut_ptr(), ordering.into(), self.scope_id(scope), c"".as_ptr())
        };
    }

    fn scope_id(&self, name: &str) -> u32 {
        // SAFETY: the name is passed with its length.
        unsafe { LLVMGetSyncScopeID(self.context.raw(), name.as_ptr().cast(), name.len()) }
    }

    pub fn attach(&self, instruction: InstructionValue<'c>, kind: &str, node: MetadataValue<'c>) {
        instruction.set_metadata(node, self.context.get_kind_id(kind)).expect("the metadata is a node");
    }

    /// A node whose first operand is itself, which is how LLVM tells loops apart.
    pub fn distinct_node(&self, operands: &[MetadataValue<'c>]) -> MetadataValue<'c> {
        let context = self.context.raw();
        // SAFETY: all operands are metadata of this context, and replacing the placeholder also frees it. A node that
        // comes to refer to itself stays where it is.
        unsafe {
            let placeholder = LLVMTemporaryMDNode(context, ptr::null_mut(), 0);
            let mut all = vec![placeholder];
            all.extend(operands.iter().map(|operand| LLVMValueAsMetadata(operand.as_value_ref())));
            let node = LLVMMDNodeInContext2(context, all.as_mut_ptr(), all.len());
            LLVMMetadataReplaceAllUsesWith(placeholder, node);
            MetadataValue::new(LLVMMetadataAsValue(context, node))
        }
    }

    /// Tells LLVM that an unsigned value is below `limit`.
    pub fn bounded(&self, value: Value<'c>, limit: u32) -> Value<'c> {
        debug_assert!(value.as_instruction_value().is_some());
        self.annotate(value, "range", &[self.i32(0), self.i32(limit)]);
        value
    }
}
