package strictyaml

import (
	"encoding"
	"fmt"
	"maps"
	"math"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

// leadingZero matches numbers such as 010, which the library reads as octal.
var leadingZero = regexp.MustCompile(`^[-+]?0[0-9_]+$`)

// check holds a node against the type that it is about to fill. Its messages never
// quote text values, which may be passwords.
func check(node *yaml.Node, t reflect.Type, name string) error {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if node.Kind == yaml.AliasNode {
		// Where it was defined it was checked against that place's type, and to
		// follow it could take exponential time.
		return nil
	}
	want := func(ok bool, what string) error {
		if ok {
			return nil
		}
		return fmt.Errorf("line %d: %s must be %s", node.Line, name, what)
	}
	switch kind := t.Kind(); {
	case empty(node) && kind != reflect.Slice:
		return fmt.Errorf("line %d: %s has no value", node.Line, name)
	case empty(node), t.PkgPath() == "time", reflect.PointerTo(t).Implements(reflect.TypeFor[yaml.Unmarshaler]()):
		return nil
	case reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.TextUnmarshaler]()):
		node.Tag = "!!str" // or 0x3 would be a number
		return want(node.Kind == yaml.ScalarNode, "a single value")
	case kind == reflect.Struct || kind == reflect.Map:
		if node.Kind != yaml.MappingNode {
			return want(false, `lines of "key: value"`)
		}
		return checkKeys(node, t)
	case kind == reflect.Slice:
		for _, item := range node.Content {
			if err := check(item, t.Elem(), "an entry of "+name); err != nil && node.Kind == yaml.SequenceNode {
				return err
			}
		}
		return want(node.Kind == yaml.SequenceNode, "a list")
	case kind == reflect.String:
		return want(node.Kind == yaml.ScalarNode, "a single value")
	}

	// The type says that this is no text, whatever quotes it has.
	node.Style, node.Tag, node.Value = 0, "", strings.ToLower(strings.TrimSpace(node.Value))
	number := math.NaN() // which a null leaves alone
	isNumber := node.Decode(&number) == nil && (!math.IsNaN(number) || node.Value == ".nan")
	switch kind := t.Kind(); {
	case kind == reflect.Bool:
		return want(node.Value != "" && node.Decode(new(bool)) == nil, "true or false")
	case leadingZero.MatchString(node.Value):
		return want(false, "a number without a leading zero")
	case kind == reflect.Float32 || kind == reflect.Float64:
		return want(isNumber, "a number, with a point for decimals")
	case kind >= reflect.Uint && kind <= reflect.Uint64:
		return want(isNumber && number == math.Trunc(number) && number >= 0, "a whole number from 0 up")
	}
	return want(isNumber && number == math.Trunc(number), "a whole number")
}

func checkKeys(node *yaml.Node, t reflect.Type) error {
	for pair := range slices.Chunk(node.Content, 2) {
		key, value := pair[0], pair[1]
		var err error
		switch {
		case key.ShortTag() == "!!merge":
			if value.Kind == yaml.MappingNode {
				err = checkKeys(value, t)
			}
		case t.Kind() == reflect.Map:
			err = check(value, t.Elem(), key.Value)
		default:
			known := fields(t)
			if key.Value = strings.ToLower(key.Value); known[key.Value] == nil {
				return fmt.Errorf("line %d: unknown key %q; the keys here are %s",
					key.Line, key.Value, strings.Join(slices.Sorted(maps.Keys(known)), ", "))
			}
			err = check(value, known[key.Value], key.Value)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// fields returns the type of each of a struct's tagged fields, by its key.
func fields(t reflect.Type) map[string]reflect.Type {
	known := map[string]reflect.Type{}
	for field := range t.Fields() {
		switch key, options, _ := strings.Cut(field.Tag.Get("yaml"), ","); {
		case options == "inline":
			maps.Copy(known, fields(field.Type))
		case key != "" && key != "-":
			known[key] = field.Type
		}
	}
	return known
}
