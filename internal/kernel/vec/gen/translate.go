package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"log"
	"maps"
	"strconv"
	"strings"

	asm "github.com/mmcloughlin/avo/build"
	op "github.com/mmcloughlin/avo/operand"
)

// translate writes the twins of each function of a Go file that has a loop of the form
//
//	for i := nameVector(parameters); i < len(dst); i++ { assignments }
//
// The assignments may use element i of a slice, scalars, literals, + - * /, min, max, Abs
// and Sqrt. The twins do the same operations in the same order.
func translate(path string) {
	file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
	if err != nil {
		log.Fatal(err)
	}
	for _, declaration := range file.Decls {
		if function, ok := declaration.(*ast.FuncDecl); ok {
			if loop, ok := function.Body.List[len(function.Body.List)-1].(*ast.ForStmt); ok {
				translateLoop(function.Type.Params.List, loop)
			}
		}
	}
}

func translateLoop(parameters []*ast.Field, loop *ast.ForStmt) {
	var signature []string
	byType := map[string][]string{}
	for _, field := range parameters {
		var list []string
		for _, name := range field.Names {
			list = append(list, name.Name)
		}
		kind := types.ExprString(field.Type)
		signature, byType[kind] = append(signature, strings.Join(list, ", ")+" "+kind), append(byType[kind], list...)
	}
	name := types.ExprString(loop.Init.(*ast.AssignStmt).Rhs[0].(*ast.CallExpr).Fun)
	slices := byType["[]float32"]
	name = strings.TrimSuffix(name, "Vector")
	turn := func(m machine, scalars values) {
		body := scope{m, maps.Clone(scalars)}
		for _, statement := range loop.Body.List {
			body.assign(statement.(*ast.AssignStmt))
		}
	}
	twin(name, strings.Join(signature, ", "), slices[0], func(k *kernel) {
		elements := map[string]op.Mem{}
		for _, slice := range slices {
			elements[slice] = k.slice(slice, 4)
		}
		k.widest(func(w width) {
			scalars := values{}
			for _, scalar := range byType["float32"] {
				scalars[scalar] = w.broadcast(argument(scalar))
			}
			k.loop(int(w), func() { turn(avxElements{w, elements}, scalars) })
		})
	})
	neonTwin(name, slices[0], func(n *neon) {
		scalars := values{}
		for _, scalar := range byType["float32"] {
			scalars[scalar] = n.scalar(scalar)
		}
		n.elementwise(slices, func(e neonElements) { turn(e, scalars) })
	})
}

// machine emits the instructions of one kind of processor.
type machine interface {
	read(slice string) op.Op
	write(slice string, v op.Op)
	constant(x float32) op.Op
	// call applies an operator or a function of one or two operands.
	call(function string, operands ...op.Op) op.Op
}

// scope is one turn of a loop.
type scope struct {
	machine
	variables values
}

func (s scope) assign(statement *ast.AssignStmt) {
	if statement.Tok != token.ASSIGN && statement.Tok != token.DEFINE {
		log.Fatalf("cannot translate the assignment %s", statement.Tok)
	}
	results := s.evaluateAll(statement.Rhs)
	for i, target := range statement.Lhs {
		if slice, ok := strings.CutSuffix(types.ExprString(target), "[i]"); ok {
			s.write(slice, results[i])
		} else {
			s.variables[types.ExprString(target)] = results[i]
		}
	}
}

func (s scope) evaluateAll(list []ast.Expr) (results []op.Op) {
	for _, e := range list {
		results = append(results, s.evaluate(e))
	}
	return results
}

func (s scope) evaluate(e ast.Expr) op.Op {
	text := types.ExprString(e)
	if slice, ok := strings.CutSuffix(text, "[i]"); ok && token.IsIdentifier(slice) {
		return s.read(slice)
	}
	if variable, ok := s.variables[text]; ok {
		return variable
	}
	if literal, err := strconv.ParseFloat(text, 32); err == nil {
		return s.constant(float32(literal))
	}
	switch e := e.(type) {
	case *ast.ParenExpr:
		return s.evaluate(e.X)
	case *ast.BinaryExpr:
		return s.fold(e.Op.String(), s.evaluateAll([]ast.Expr{e.X, e.Y}))
	case *ast.CallExpr:
		return s.fold(types.ExprString(e.Fun), s.evaluateAll(e.Args))
	}
	log.Fatalf("cannot translate %s", text)
	return nil
}

// fold applies a function to its arguments, two at a time from the left.
func (s scope) fold(function string, arguments []op.Op) op.Op {
	result := arguments[0]
	if len(arguments) == 1 && function != "float32" {
		return s.call(function, result)
	}
	for _, next := range arguments[1:] {
		result = s.call(function, result, next)
	}
	return result
}

// avxElements is the machine for amd64.
type avxElements struct {
	width
	at map[string]op.Mem
}

func (e avxElements) read(slice string) op.Op     { return e.load(e.at[slice]) }
func (e avxElements) write(slice string, v op.Op) { asm.VMOVUPS(v, e.at[slice]) }

func (w width) call(function string, operands ...op.Op) op.Op {
	switch function {
	case "Abs":
		return w.abs(operands[0])
	case "Sqrt":
		return w.apply(asm.VSQRTPS, operands[0])
	}
	binary, ok := map[string]func(a, b op.Op) op.Op{"+": w.add, "-": w.sub, "*": w.mul, "/": w.div, "min": w.min, "max": w.max}[function]
	if !ok {
		log.Fatalf("cannot translate %s", function)
	}
	return binary(operands[0], operands[1])
}
