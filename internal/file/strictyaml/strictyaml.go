// Package strictyaml reads YAML that people wrote, and refuses what the library
// alone would pass over in silence.
package strictyaml

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"
)

// MaxSize is the largest file that ReadFile accepts.
const MaxSize = 1 << 20

// ReadFile returns a file's bytes, unless there are none or more than MaxSize.
func ReadFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, MaxSize+1))
	if len(text) > MaxSize {
		return nil, fmt.Errorf("%s is larger than the %d MiB that a config may be", path, MaxSize>>20)
	}
	if err == nil && len(text) == 0 {
		return nil, fmt.Errorf("%s is empty", path)
	}
	return text, err
}

// Document knows where the keys of a decoded text are.
type Document struct{ root *yaml.Node }

// Decode overlays the text on the struct that into points to. It refuses, with the
// line, an unknown or repeated key, a key without a value, a value of the wrong
// kind and a second document. Keys may be in any case, and numbers in quotes.
func Decode(text []byte, into any) (Document, error) {
	var documents []yaml.Node
	if err := yaml.Load(text, &documents, yaml.WithAllDocuments()); err != nil {
		return Document{}, fmt.Errorf("%w%s", reword(err), invisibleCause(text))
	}
	documents = slices.DeleteFunc(documents, func(d yaml.Node) bool { return empty(d.Content[0]) })
	if len(documents) == 0 {
		return Document{new(yaml.Node)}, nil
	} else if len(documents) > 1 {
		return Document{}, fmt.Errorf("line %d: a second document; put all the keys in one", documents[1].Line)
	}
	root := documents[0].Content[0]
	if err := check(root, reflect.TypeOf(into), "the file"); err != nil {
		return Document{}, err
	}
	return Document{root}, reword(root.Decode(into))
}

func empty(node *yaml.Node) bool { return node.ShortTag() == "!!null" }

// reword makes one line of the library's error.
func reword(err error) error {
	if fault, ok := errors.AsType[*yaml.LoadError](err); ok {
		return fmt.Errorf("line %d: %s", fault.Mark.Line, fault.Message)
	}
	return err
}

// invisibleCause names what an editor does not show, in a text that does not parse.
func invisibleCause(text []byte) string {
	switch {
	case bytes.Contains(text, []byte("\n\t")):
		return " (indent with spaces, not tabs)"
	case bytes.ContainsRune(text, '\u00a0'):
		return " (the file has non-breaking spaces, as from a web page; type them again)"
	}
	return ""
}

// At puts the line of a key in front of err. The key is a path such as
// "cameras.2.url"; of that, the longest part that the text has counts.
func (d Document) At(key string, err error) error {
	node, line := d.root, 0
	for part := range strings.SplitSeq(key, ".") {
		name, value := child(node, part)
		if value == nil {
			break
		}
		node, line = value, name.Line
	}
	if line == 0 {
		return err
	}
	return fmt.Errorf("line %d: %w", line, err)
}

func child(node *yaml.Node, part string) (name, value *yaml.Node) {
	for i, item := range node.Content {
		switch {
		case node.Kind == yaml.SequenceNode && strconv.Itoa(i) == part:
			return item, item
		case node.Kind == yaml.MappingNode && i%2 == 0 && item.Value == part:
			return item, node.Content[i+1]
		}
	}
	return nil, nil
}
