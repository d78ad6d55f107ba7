package wasm

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/tetratelabs/wazero"
)

// Kind is the kind of an import or an export.
type Kind byte

// The kinds, numbered as in the binary format.
const (
	KindFunction Kind = iota
	KindTable
	KindMemory
	KindGlobal
	KindTag
	kindCount
)

func (k Kind) String() string { return [...]string{"function", "table", "memory", "global", "tag"}[k] }

// The value types, numbered as in the binary format.
const (
	I32       byte = 0x7F
	I64       byte = 0x7E
	F32       byte = 0x7D
	F64       byte = 0x7C
	FuncRef   byte = 0x70
	ExternRef byte = 0x6F
)

// Signature is the type of a function.
type Signature struct{ Parameters, Results []byte }

// Import is one entry of a module's import section.
type Import struct {
	Module, Name string
	Kind         Kind
	// Signature is set for a function, and ValueType for a global.
	Signature  Signature
	ValueType  byte
	descriptor []byte
}

// Export is one entry of a module's export section.
type Export struct {
	Name string
	Kind Kind
	// Index counts the entities of one kind, starting with the imported ones.
	Index int
}

// CustomSection is a named section that does not affect execution.
type CustomSection struct {
	Name string
	Data []byte
}

// Module is a compiled module.
type Module struct {
	Imports        []Import
	Exports        []Export
	CustomSections []CustomSection

	compiled   wazero.CompiledModule
	signatures []Signature
	// counts holds the number of imported entities of each kind, plus the tables and globals that the module defines.
	counts     [kindCount]int
	tableTypes []byte
}

// Compile validates and compiles a module.
func (s *Store) Compile(source []byte) (*Module, error) {
	m := &Module{}
	extended, err := m.decode(bytes.Clone(source))
	if err != nil {
		return nil, err
	}
	if m.compiled, err = s.runtime.CompileModule(s.context, extended); err != nil {
		return nil, err
	}
	for _, signature := range m.signatures {
		if !slices.ContainsFunc(s.signatures, signature.equals) {
			s.signatures = append(s.signatures, signature)
		}
	}
	return m, nil
}

func (s Signature) equals(other Signature) bool {
	return bytes.Equal(s.Parameters, other.Parameters) && bytes.Equal(s.Results, other.Results)
}

// decode reads the module's interface. It returns the module with every table and global exported under
// [formatHiddenName] too, which lets [Store.VisitExternRefs] find all references.
func (m *Module) decode(source []byte) (extended []byte, err error) {
	sections, found := bytes.CutPrefix(source, []byte(header))
	if !found {
		return nil, fmt.Errorf("expected the header % x, found % x", header, source[:min(len(source), len(header))])
	}
	defer func() {
		if recover() != nil {
			err = errors.New("a section is truncated or malformed")
		}
	}()
	extended = []byte(header)
	for r := (&reader{sections}); len(r.data) > 0; {
		id, content := r.readByte(), r.readVector()
		m.decodeSection(id, &reader{content})
		if id == exportSection {
			content = m.appendHiddenExports(&reader{content}, len(source))
		}
		extended = append(extended, encodeRawSection(id, content)...)
	}
	return extended, nil
}

func (m *Module) decodeSection(id byte, r *reader) {
	switch id {
	case customSection:
		name := r.readVector()
		m.CustomSections = append(m.CustomSections, CustomSection{string(name), r.data})
	case typeSection:
		for range r.readCount() {
			r.readByte()
			m.signatures = append(m.signatures, Signature{r.readVector(), r.readVector()})
		}
	case importSection:
		for range r.readCount() {
			m.decodeImport(r)
		}
	case tableSection:
		for range r.readCount() {
			m.decodeTableType(r)
			m.counts[KindTable]++
		}
	case globalSection:
		m.counts[KindGlobal] += r.readCount()
	case exportSection:
		for range r.readCount() {
			m.Exports = append(m.Exports, Export{string(r.readVector()), Kind(r.readByte()), r.readCount()})
		}
	}
}

func (m *Module) decodeTableType(r *reader) {
	m.tableTypes = append(m.tableTypes, r.readByte())
	r.skipLimits()
}

func (m *Module) decodeImport(r *reader) {
	entry := Import{Module: string(r.readVector()), Name: string(r.readVector()), Kind: Kind(r.readByte())}
	start := r.data
	switch entry.Kind {
	case KindFunction:
		entry.Signature = m.signatures[r.readCount()]
	case KindTable:
		m.decodeTableType(r)
	case KindMemory:
		r.skipLimits()
	case KindGlobal:
		entry.ValueType = r.readBytes(2)[0]
	case KindTag:
		r.readByte()
		r.readCount()
	}
	entry.descriptor = start[:len(start)-len(r.data)]
	m.counts[entry.Kind]++
	m.Imports = append(m.Imports, entry)
}

func (m *Module) appendHiddenExports(r *reader, moduleSize int) []byte {
	count := r.readCount()
	entries := bytes.Clone(r.data)
	for _, kind := range []Kind{KindTable, KindGlobal} {
		// A count above moduleSize is invalid, and wazero reports it.
		for index := range min(m.counts[kind], moduleSize) {
			entries = append(entries, encodeExport(formatHiddenName(kind, index), kind, index)...)
			count++
		}
	}
	return append(encodeCount(count), entries...)
}

func formatHiddenName(kind Kind, index int) string { return fmt.Sprint("\x00", kind, index) }
