// Prints what go/parser makes of each file named on standard input, in the shape of src/go/syntax/ast.ts.
// Each file gives one line: its tree as a JSON string, or null if it does not parse.
package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"strconv"
	"strings"
	"unicode/utf16"
)

const absent = "_"

// offsets turns a byte offset of the current file into a JavaScript one.
var offsets []int

func main() {
	out := json.NewEncoder(os.Stdout)
	for paths := bufio.NewScanner(os.Stdin); paths.Scan(); {
		source, err := os.ReadFile(paths.Text())
		if err != nil {
			panic(err)
		}
		file, err := parser.ParseFile(token.NewFileSet(), "", source, parser.SkipObjectResolution)
		if err != nil {
			out.Encode(nil)
			continue
		}
		offsets = make([]int, len(source)+1)
		units := 0
		for at, character := range string(source) {
			offsets[at] = units
			units += utf16.RuneLen(character)
		}
		offsets[len(source)] = units
		out.Encode(dumpFile(file))
	}
}

func record(parts ...any) string { return "(" + strings.TrimSuffix(fmt.Sprintln(parts...), "\n") + ")" }
func list(items []string) string { return "[" + strings.Join(items, " ") + "]" }

func spanning(kind string, start, end token.Pos, parts ...any) string {
	return record(append([]any{kind, offsets[start-1], offsets[end-1]}, parts...)...)
}

func node(kind string, n ast.Node, parts ...any) string {
	return spanning(kind, n.Pos(), n.End(), parts...)
}

func each[T any](items []T, dump func(T) string) string {
	var dumped []string
	for _, item := range items {
		dumped = append(dumped, dump(item))
	}
	return list(dumped)
}

// text leaves out bytes that are not UTF-8, which JavaScript cannot hold.
func text(literal *ast.BasicLit) string {
	if literal == nil {
		return absent
	}
	value, _ := strconv.Unquote(literal.Value)
	return strings.ReplaceAll(strings.ToValidUTF8(value, ""), "\uFFFD", "")
}

func name(ident *ast.Ident) string {
	if ident == nil {
		return absent
	}
	return ident.Name
}

func dumpFile(file *ast.File) string {
	var imports, declarations []string
	for _, spec := range file.Imports {
		imports = append(imports, record(offsets[spec.Pos()-1], offsets[spec.End()-1], name(spec.Name), text(spec.Path)))
	}
	for _, declaration := range file.Decls {
		switch d := declaration.(type) {
		case *ast.GenDecl:
			declarations = append(declarations, specs(d)...)
		case *ast.FuncDecl:
			receiver, body := absent, absent
			if all := fieldsOf(d.Recv); len(all) > 0 {
				receiver = all[0]
			}
			if d.Body != nil {
				body = stmt(d.Body)
			}
			signature := spanning("FuncType", d.Type.Params.Pos(), d.Type.End(), fields(d.Type.Params), fields(d.Type.Results))
			declarations = append(declarations, node("FuncDecl", d, expr(d.Name), receiver, fields(d.Type.TypeParams), signature, body))
		}
	}
	return record(file.Name.Name, list(imports), offsets[file.Package-1], list(declarations), "[]")
}

func specs(group *ast.GenDecl) (dumped []string) {
	var repeated *ast.ValueSpec
	for index, spec := range group.Specs {
		switch s := spec.(type) {
		case *ast.TypeSpec:
			dumped = append(dumped, node("TypeSpec", s, expr(s.Name), fields(s.TypeParams), s.Assign.IsValid(), expr(s.Type)))
		case *ast.ValueSpec:
			if repeated == nil || s.Type != nil || s.Values != nil {
				repeated = s
			}
			names := each(s.Names, func(ident *ast.Ident) string { return expr(ident) })
			dumped = append(dumped, node("ValueSpec", s, group.Tok, names, expr(repeated.Type), each(repeated.Values, expr), index))
		}
	}
	return dumped
}

func fields(all *ast.FieldList) string { return list(fieldsOf(all)) }

func fieldsOf(all *ast.FieldList) (dumped []string) {
	if all == nil {
		return nil
	}
	for _, field := range all.List {
		if field.Names == nil {
			dumped = append(dumped, record(absent, expr(field.Type), text(field.Tag)))
		}
		for _, ident := range field.Names {
			dumped = append(dumped, record(expr(ident), expr(field.Type), text(field.Tag)))
		}
	}
	return dumped
}

// joined gives the value of a string literal, or of a sum of them.
func joined(e ast.Expr) (string, bool) {
	switch e := ast.Unparen(e).(type) {
	case *ast.BasicLit:
		return text(e), e.Kind == token.STRING
	case *ast.BinaryExpr:
		if right, ok := joined(e.Y); ok && e.Op == token.ADD {
			left, ok := joined(e.X)
			return left + right, ok
		}
	}
	return "", false
}

var literalTypes = map[token.Token]string{token.INT: "int", token.FLOAT: "float", token.IMAG: "imaginary", token.CHAR: "char"}

func expr(e ast.Expr) string {
	if e == nil {
		return absent
	}
	e = ast.Unparen(e)
	if value, ok := joined(e); ok {
		return node("Literal", e, "string", value)
	}
	switch e := e.(type) {
	case *ast.Ident:
		return node("Ident", e, e.Name)
	case *ast.BasicLit:
		return node("Literal", e, literalTypes[e.Kind], strings.ReplaceAll(e.Value, "\uFFFD", ""))
	case *ast.CompositeLit:
		return node("Composite", e, expr(e.Type), each(e.Elts, element))
	case *ast.FuncLit:
		return node("FuncLit", e, expr(e.Type), stmt(e.Body))
	case *ast.SelectorExpr:
		return node("Selector", e, expr(e.X), expr(e.Sel))
	case *ast.IndexExpr:
		return node("Index", e, expr(e.X), list([]string{expr(e.Index)}))
	case *ast.IndexListExpr:
		return node("Index", e, expr(e.X), each(e.Indices, expr))
	case *ast.SliceExpr:
		return node("Slice", e, expr(e.X), expr(e.Low), expr(e.High), expr(e.Max))
	case *ast.TypeAssertExpr:
		return node("TypeAssert", e, expr(e.X), expr(e.Type))
	case *ast.CallExpr:
		return node("Call", e, expr(e.Fun), each(e.Args, expr), e.Ellipsis.IsValid())
	case *ast.StarExpr:
		return node("Unary", e, "*", expr(e.X))
	case *ast.UnaryExpr:
		return node("Unary", e, e.Op, expr(e.X))
	case *ast.BinaryExpr:
		return node("Binary", e, e.Op, expr(e.X), expr(e.Y))
	case *ast.ArrayType:
		return node("ArrayType", e, expr(e.Len), expr(e.Elt))
	case *ast.Ellipsis:
		return node("Ellipsis", e, expr(e.Elt))
	case *ast.MapType:
		return node("MapType", e, expr(e.Key), expr(e.Value))
	case *ast.ChanType:
		return node("ChanType", e, expr(e.Value))
	case *ast.StructType:
		return node("StructType", e, fields(e.Fields))
	case *ast.InterfaceType:
		return node("InterfaceType", e, fields(e.Methods))
	case *ast.FuncType:
		return node("FuncType", e, fields(e.Params), fields(e.Results))
	}
	panic(fmt.Sprintf("unexpected %T", e))
}

func element(e ast.Expr) string {
	if pair, ok := e.(*ast.KeyValueExpr); ok {
		return record(expr(pair.Key), expr(pair.Value))
	}
	return record(absent, expr(e))
}

func statements(all []ast.Stmt) string {
	var dumped []string
	for _, s := range all {
		dumped = append(dumped, expand(s)...)
	}
	return list(dumped)
}

// expand gives no statement for an empty one, and several for a grouped declaration.
func expand(s ast.Stmt) []string {
	switch s := s.(type) {
	case *ast.EmptyStmt:
		return nil
	case *ast.DeclStmt:
		return specs(s.Decl.(*ast.GenDecl))
	case *ast.LabeledStmt:
		inner := expand(s.Stmt)
		if inner == nil {
			inner = []string{absent}
		}
		inner[0] = spanning("Labeled", s.Pos(), lastEnd(s.Colon, s.Stmt), s.Label.Name, inner[0])
		return inner
	}
	return []string{stmt(s)}
}

// lastEnd is where the statements after a colon end, empty ones aside.
func lastEnd(colon token.Pos, all ...ast.Stmt) token.Pos {
	end := colon + 1
	for _, s := range all {
		if labeled, ok := s.(*ast.LabeledStmt); ok {
			end = lastEnd(labeled.Colon, labeled.Stmt)
		} else if _, empty := s.(*ast.EmptyStmt); !empty {
			end = s.End()
		}
	}
	return end
}

func stmt(s ast.Stmt) string {
	switch s := s.(type) {
	case nil:
		return absent
	case *ast.BlockStmt:
		return node("Block", s, statements(s.List))
	case *ast.ExprStmt:
		return node("ExprStmt", s, expr(s.X))
	case *ast.AssignStmt:
		return node("Assign", s, s.Tok, each(s.Lhs, expr), each(s.Rhs, expr))
	case *ast.IncDecStmt:
		return node("Assign", s, s.Tok, list([]string{expr(s.X)}), "[]")
	case *ast.SendStmt:
		return node("Send", s, expr(s.Chan), expr(s.Value))
	case *ast.GoStmt:
		return node("Deferred", s, "go", expr(s.Call))
	case *ast.DeferStmt:
		return node("Deferred", s, "defer", expr(s.Call))
	case *ast.ReturnStmt:
		return node("Return", s, each(s.Results, expr))
	case *ast.BranchStmt:
		return node("Branch", s, s.Tok, name(s.Label))
	case *ast.IfStmt:
		return node("If", s, stmt(s.Init), expr(s.Cond), stmt(s.Body), stmt(s.Else))
	case *ast.CaseClause:
		return spanning("Case", s.Pos(), lastEnd(s.Colon, s.Body...), each(s.List, expr), statements(s.Body))
	case *ast.CommClause:
		return spanning("SelectCase", s.Pos(), lastEnd(s.Colon, s.Body...), stmt(s.Comm), statements(s.Body))
	case *ast.SwitchStmt:
		return node("Switch", s, stmt(s.Init), expr(s.Tag), statements(s.Body.List))
	case *ast.TypeSwitchStmt:
		var binding, guard ast.Expr
		if assign, ok := s.Assign.(*ast.AssignStmt); ok {
			binding, guard = assign.Lhs[0], assign.Rhs[0]
		} else {
			guard = s.Assign.(*ast.ExprStmt).X
		}
		return node("TypeSwitch", s, stmt(s.Init), expr(binding), expr(guard.(*ast.TypeAssertExpr).X), statements(s.Body.List))
	case *ast.SelectStmt:
		return node("Select", s, statements(s.Body.List))
	case *ast.ForStmt:
		return node("For", s, stmt(s.Init), expr(s.Cond), stmt(s.Post), stmt(s.Body))
	case *ast.RangeStmt:
		return node("Range", s, expr(s.Key), expr(s.Value), s.Tok == token.DEFINE, expr(s.X), stmt(s.Body))
	}
	panic(fmt.Sprintf("unexpected %T", s))
}
