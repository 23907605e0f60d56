package main

import (
	"fmt"
	"log"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/mmcloughlin/avo/gotypes"
	op "github.com/mmcloughlin/avo/operand"
)

// neon is a twin being written for arm64, which avo does not cover. Like width's, its
// methods emit instructions and return the vector with the result.
type neon struct {
	signature *gotypes.Signature
	// head sets up the vectors that never change, and body is all the rest.
	head, body      []instruction
	index, length   string // general registers
	general, labels int
}

// vector holds four float32 values. It gets its register once the twin is complete.
type vector struct{ register int }

// Asm makes a vector an operand, as the translator wants.
func (v *vector) Asm() string { return fmt.Sprint(v.register) }

// instruction has a %s in its text for the register number of each vector. If it has
// an opcode, the text is only a comment, and the first vector takes the result.
type instruction struct {
	text    string
	opcode  uint32
	vectors []op.Op
}

// opcodes holds the instructions that Go's assembler lacks, from Arm's reference manual.
var opcodes = map[string]uint32{
	"fadd": 0x4e20d400, "fsub": 0x4ea0d400, "fmul": 0x6e20dc00, "fdiv": 0x6e20fc00,
	"fmin": 0x4ea0f400, "fmax": 0x4e20f400, "fmaxnm": 0x4e20c400, "fabs": 0x4ea0f800, "fsqrt": 0x6ea1f800,
	"fcvtzs": 0x4ea1b800, "scvtf": 0x4e21d800, "mul": 0x4ea09c00, "add": 0x4ea08400, "sub": 0x6ea08400,
	"uzp1": 0x4e801800, "uzp2": 0x4e805800, "umlal": 0x2e208000, "umlal2": 0x6e208000, "smlal": 0x0f402000,
	"ldr": 0x3ce06800, "str": 0x3ca06800,
}

// neonCode holds the assembly of each kernel that has a twin for arm64.
var neonCode = map[string]string{}

// neonTwin is twin for arm64. The twin for amd64 has already declared the parameters.
func neonTwin(name, over string, body func(n *neon)) {
	name += "Vector"
	at := slices.IndexFunc(declared, func(d string) bool { return strings.HasPrefix(d, name+"(") })
	signature, err := gotypes.ParseSignature("func" + strings.TrimPrefix(declared[at], name))
	if err != nil {
		log.Fatal(err)
	}
	n := &neon{signature: signature}
	n.index, n.length = n.set("ZR"), n.set(locate(n.parameter(over).Len()))
	body(n)

	code := fmt.Sprintf("\n// func %s\nTEXT ·%s(SB), NOSPLIT, $0-%d\n", declared[at], name, signature.Bytes())
	result := locate(signature.Results().At(0))
	code += fmt.Sprintf("\tMOVD ZR, %s\n\tMOVBU ·useNEON(SB), R0\n\tCBZ R0, end\n", result)
	n.emit("MOVD " + n.index + ", " + result)
	n.allocate()
	for _, i := range slices.Concat(n.head, n.body) {
		code += i.String()
	}
	neonCode[declared[at]] = code + "end:\n\tRET\n"
}

// allocate gives the head's vectors the last registers for good, and any other vector
// the first free one, from its first mention to its last. So one that is made before
// a loop and used in it must be mentioned again after it.
func (n *neon) allocate() {
	var holders [32]op.Op
	for k, i := range n.head {
		v := i.vectors[0].(*vector)
		v.register = len(holders) - 1 - k
		holders[v.register] = v
	}
	last := map[op.Op]int{}
	for k, i := range n.body {
		for _, v := range i.vectors {
			last[v] = k
		}
	}
	free := holders[:len(holders)-len(n.head)]
	for k, i := range n.body {
		for _, v := range i.vectors {
			if !slices.Contains(holders[:], v) {
				register := slices.IndexFunc(free, func(holder op.Op) bool { return holder == nil || last[holder] < k })
				if register < 0 {
					log.Fatalf("out of vector registers in %s", n.signature)
				}
				holders[register], v.(*vector).register = v, register
			}
		}
	}
}

func (i instruction) String() string {
	word, numbers := i.opcode, []any{}
	for k, v := range i.vectors {
		word |= uint32(v.(*vector).register) << [...]int{0, 5, 16}[k]
		numbers = append(numbers, v.Asm())
	}
	text := fmt.Sprintf(i.text, numbers...)
	switch {
	case i.opcode != 0:
		return fmt.Sprintf("\tWORD $%#08x // %s\n", word, text)
	case strings.HasSuffix(text, ":"):
		return text + "\n"
	}
	return "\t" + text + "\n"
}

func (n *neon) emit(text string, vectors ...op.Op) {
	n.body = append(n.body, instruction{text: text, vectors: vectors})
}

// produce emits an instruction whose only vector is a new one.
func (n *neon) produce(text string) op.Op {
	result := new(vector)
	n.emit(text, result)
	return result
}

// into emits one of the opcodes.
func (n *neon) into(result op.Op, name string, operands ...op.Op) op.Op {
	text := name + " v%s" + strings.Repeat(", v%s", len(operands))
	n.body = append(n.body, instruction{text, opcodes[name], append([]op.Op{result}, operands...)})
	return result
}

func (n *neon) apply(name string, operands ...op.Op) op.Op {
	return n.into(new(vector), name, operands...)
}

func (n *neon) add(a, b op.Op) op.Op { return n.apply("fadd", a, b) }
func (n *neon) sub(a, b op.Op) op.Op { return n.apply("fsub", a, b) }
func (n *neon) mul(a, b op.Op) op.Op { return n.apply("fmul", a, b) }

func (n *neon) lerp(a, b, fraction op.Op) op.Op { return n.add(a, n.mul(n.sub(b, a), fraction)) }

// fixed returns a vector that the head fills with a 32-bit value, once for the twin.
func (n *neon) fixed(move, value string) op.Op {
	text := move + " " + value + ", R0\n\tVDUP R0, V%s.S4"
	for _, i := range n.head {
		if i.text == text {
			return i.vectors[0]
		}
	}
	v := new(vector)
	n.head = append(n.head, instruction{text: text, vectors: []op.Op{v}})
	return v
}

func (n *neon) bits(pattern uint32) op.Op { return n.fixed("MOVD", fmt.Sprintf("$%#x", pattern)) }
func (n *neon) constant(x float32) op.Op  { return n.bits(math.Float32bits(x)) }
func (n *neon) scalar(name string) op.Op  { return n.fixed("MOVWU", locate(n.parameter(name))) }

// copies returns vectors that start as v and may change.
func (n *neon) copies(count int, v op.Op) []op.Op {
	list := make([]op.Op, count)
	for i := range list {
		list[i] = new(vector)
		n.emit("VMOV V%s.B16, V%s.B16", v, list[i])
	}
	return list
}

// load returns an even number of vectors from an address on, and store writes them.
func (n *neon) load(count int, from string) (list []op.Op) {
	for i := 0; i < count; i += 2 {
		list = append(list, new(vector), new(vector))
		n.emit(fmt.Sprintf("FLDPQ %d(%s), (F%%s, F%%s)", 16*i, from), list[i], list[i+1])
	}
	return list
}

func (n *neon) store(list []op.Op, to string) {
	for i := 0; i < len(list); i += 2 {
		n.emit(fmt.Sprintf("FSTPQ (F%%s, F%%s), %d(%s)", 16*i, to), list[i], list[i+1])
	}
}

// register returns a general register. Some systems reserve R18.
func (n *neon) register() string {
	if n.general++; n.general > 18 {
		log.Fatalf("out of general registers in %s", n.signature)
	}
	return fmt.Sprintf("R%d", n.general-1)
}

func number(register string) uint32 {
	n, _ := strconv.Atoi(strings.TrimPrefix(register, "R"))
	return uint32(n)
}

func (n *neon) set(value string) string {
	r := n.register()
	n.emit("MOVD " + value + ", " + r)
	return r
}

// address returns a register with base + index<<shift.
func (n *neon) address(base, index string, shift int) string {
	r := n.register()
	n.emit(fmt.Sprintf("ADD %s<<%d, %s, %s", index, shift, base, r))
	return r
}

func (n *neon) parameter(name string) gotypes.Component { return n.signature.Params().Lookup(name) }
func (n *neon) base(name string) string                 { return n.set(locate(n.parameter(name).Base())) }
func (n *neon) count(name string) string                { return n.set(locate(n.parameter(name).Len())) }
func (n *neon) integer(name string) string              { return n.set(locate(n.parameter(name))) }

// locate returns where an argument lies, which is the same place on amd64 and arm64.
func locate(c gotypes.Component) string {
	basic, err := c.Resolve()
	if err != nil {
		log.Fatal(err)
	}
	return basic.Addr.Asm()
}

// block emits a loop. The general registers that its body takes are free after it.
func (n *neon) block(body func(top string)) {
	n.labels++
	general, top := n.general, fmt.Sprintf("l%d", n.labels)
	body(top)
	n.general = general
}

// loop repeats body while step more elements remain.
func (n *neon) loop(step int, body func()) {
	n.block(func(top string) {
		last := n.register()
		n.emit(fmt.Sprintf("SUB $%d, %s, %s\n\tJMP %stest", step, n.length, last, top))
		n.emit(top + ":")
		body()
		n.emit(fmt.Sprintf("ADD $%d, %s", step, n.index))
		n.emit(top + "test:")
		n.emit(fmt.Sprintf("CMP %s, %s\n\tBLE %s", last, n.index, top))
	})
}

// repeat runs body until it has counted counter, which is positive, down to 0.
func (n *neon) repeat(counter string, body func()) {
	n.block(func(top string) {
		n.emit(top + ":")
		body()
		n.emit(fmt.Sprintf("SUB $1, %s\n\tCBNZ %[1]s, %s", counter, top))
	})
}
