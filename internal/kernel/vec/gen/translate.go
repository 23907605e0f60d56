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

// translate writes the twin of each function of a Go file that has a loop of the form
//
//	for i := nameVector(parameters); i < len(dst); i++ { assignments }
//
// The assignments may use element i of a slice, scalars, literals, + - * /, min, max, Abs
// and Sqrt. The twin does the same operations in the same order.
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
	twin(strings.TrimSuffix(name, "Vector"), strings.Join(signature, ", "), slices[0], func(k *kernel) {
		elements := map[string]op.Mem{}
		for _, slice := range slices {
			elements[slice+"[i]"] = k.slice(slice, 4)
		}
		k.widest(func(w width) {
			scalars := values{}
			for _, scalar := range byType["float32"] {
				scalars[scalar] = w.broadcast(argument(scalar))
			}
			k.loop(int(w), func() {
				body := scope{w, elements, maps.Clone(scalars)}
				for _, statement := range loop.Body.List {
					body.assign(statement.(*ast.AssignStmt))
				}
			})
		})
	})
}

// scope is one turn of a loop.
type scope struct {
	width
	elements  map[string]op.Mem
	variables values
}

func (s scope) assign(statement *ast.AssignStmt) {
	if statement.Tok != token.ASSIGN && statement.Tok != token.DEFINE {
		log.Fatalf("cannot translate the assignment %s", statement.Tok)
	}
	results := s.evaluateAll(statement.Rhs)
	for i, target := range statement.Lhs {
		if element, ok := s.elements[types.ExprString(target)]; ok {
			asm.VMOVUPS(results[i], element)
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
	if element, ok := s.elements[text]; ok {
		return s.load(element)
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
		return s.call(e.Op.String(), s.evaluateAll([]ast.Expr{e.X, e.Y}))
	case *ast.CallExpr:
		return s.call(types.ExprString(e.Fun), s.evaluateAll(e.Args))
	}
	log.Fatalf("cannot translate %s", text)
	return nil
}

func (w width) call(function string, arguments []op.Op) op.Op {
	result := arguments[0]
	switch function {
	case "float32":
		return result
	case "Abs":
		return w.abs(result)
	case "Sqrt":
		return w.apply(asm.VSQRTPS, result)
	}
	fold, ok := map[string]func(a, b op.Op) op.Op{"+": w.add, "-": w.sub, "*": w.mul, "/": w.div, "min": w.min, "max": w.max}[function]
	if !ok {
		log.Fatalf("cannot translate %s", function)
	}
	for _, next := range arguments[1:] {
		result = fold(result, next)
	}
	return result
}
