package main

import (
	"fmt"

	asm "github.com/mmcloughlin/avo/build"
	op "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// kernel is a twin being written: a walk over the elements of one slice.
type kernel struct {
	index, length reg.Register
	labels        int
}

// twin writes the function nameVector, which walks the slice parameter named by
// over and returns how far it got.
func twin(name, parameters, over string, body func(k *kernel)) {
	signature := fmt.Sprintf("(%s) int", parameters)
	declared = append(declared, name+"Vector"+signature)
	asm.TEXT(name+"Vector", asm.NOSPLIT, "func"+signature)
	asm.Pragma("noescape")

	k := &kernel{index: asm.GP64(), length: asm.Load(asm.Param(over).Len(), asm.GP64())}
	asm.XORQ(k.index, k.index)
	k.when("useAVX2", func() {
		body(k)
		asm.VZEROUPPER()
	})
	asm.Store(k.index, asm.ReturnIndex(0))
	asm.RET()
}

func (k *kernel) label() string {
	k.labels++
	return fmt.Sprintf("l%d", k.labels)
}

// when runs body if the named flag of package vec is set.
func (k *kernel) when(flag string, body func()) {
	skip := k.label()
	asm.CMPB(op.NewDataAddr(op.Symbol{Name: "·" + flag}, 0), op.Imm(0))
	asm.JE(op.LabelRef(skip))
	body()
	asm.Label(skip)
}

// widest runs body for AVX-512, if the processor has it, and then for AVX2.
func (k *kernel) widest(body func(w width)) {
	k.when("useAVX512", func() { body(avx512) })
	body(avx2)
}

// loop repeats body while step more elements remain.
func (k *kernel) loop(step int, body func()) {
	top, test, last := k.label(), k.label(), asm.GP64()
	asm.LEAQ(op.Mem{Base: k.length, Disp: -step}, last)
	asm.JMP(op.LabelRef(test))
	asm.Label(top)
	body()
	asm.ADDQ(op.U32(step), k.index)
	asm.Label(test)
	asm.CMPQ(k.index, last)
	asm.JLE(op.LabelRef(top))
}

// repeat runs body until it has counted counter, which is positive, down to 0.
func (k *kernel) repeat(counter reg.Register, body func()) {
	top := k.label()
	asm.Label(top)
	body()
	asm.DECQ(counter)
	asm.JNZ(op.LabelRef(top))
}

// slice returns the current element of a slice parameter.
func (k *kernel) slice(name string, elementSize uint8) op.Mem {
	return op.Mem{Base: base(name), Index: k.index, Scale: elementSize}
}

func base(name string) reg.Register    { return asm.Load(asm.Param(name).Base(), asm.GP64()) }
func integer(name string) reg.Register { return asm.Load(asm.Param(name), asm.GP64()) }

func address(m op.Mem) reg.Register {
	r := asm.GP64()
	asm.LEAQ(m, r)
	return r
}

func argument(name string) op.Mem {
	basic, err := asm.Param(name).Resolve()
	if err != nil {
		panic(err)
	}
	return basic.Addr
}
