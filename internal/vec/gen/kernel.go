package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// kernel is a twin being written: a walk over the elements of one slice.
type kernel struct {
	index, length Register
	labels        int
}

// twin writes the function nameVector, which walks the slice parameter named by
// over and returns how far it got.
func twin(name, parameters, over string, body func(k *kernel)) {
	signature := fmt.Sprintf("(%s) int", parameters)
	declared = append(declared, name+"Vector"+signature)
	TEXT(name+"Vector", NOSPLIT, "func"+signature)
	Pragma("noescape")

	k := &kernel{index: GP64(), length: Load(Param(over).Len(), GP64())}
	XORQ(k.index, k.index)
	k.when("useAVX2", func() {
		body(k)
		VZEROUPPER()
	})
	Store(k.index, ReturnIndex(0))
	RET()
}

func (k *kernel) label() string {
	k.labels++
	return fmt.Sprintf("l%d", k.labels)
}

// when runs body if the named flag of package vec is set.
func (k *kernel) when(flag string, body func()) {
	skip := k.label()
	CMPB(NewDataAddr(Symbol{Name: "·" + flag}, 0), Imm(0))
	JE(LabelRef(skip))
	body()
	Label(skip)
}

// widest runs body for AVX-512, if the processor has it, and then for AVX2.
func (k *kernel) widest(body func(w width)) {
	k.when("useAVX512", func() { body(avx512) })
	body(avx2)
}

// loop repeats body while step more elements remain.
func (k *kernel) loop(step int, body func()) {
	top, test, last := k.label(), k.label(), GP64()
	LEAQ(Mem{Base: k.length, Disp: -step}, last)
	JMP(LabelRef(test))
	Label(top)
	body()
	ADDQ(U32(step), k.index)
	Label(test)
	CMPQ(k.index, last)
	JLE(LabelRef(top))
}

// repeat runs body until it has counted counter, which is positive, down to 0.
func (k *kernel) repeat(counter Register, body func()) {
	top := k.label()
	Label(top)
	body()
	DECQ(counter)
	JNZ(LabelRef(top))
}

// slice returns the current element of a slice parameter.
func (k *kernel) slice(name string, elementSize uint8) Mem {
	return Mem{Base: base(name), Index: k.index, Scale: elementSize}
}

func base(name string) Register    { return Load(Param(name).Base(), GP64()) }
func integer(name string) Register { return Load(Param(name), GP64()) }

func address(m Mem) Register {
	r := GP64()
	LEAQ(m, r)
	return r
}

func argument(name string) Mem {
	basic, err := Param(name).Resolve()
	if err != nil {
		panic(err)
	}
	return basic.Addr
}
