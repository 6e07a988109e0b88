#include "compiler/front/tokens.hpp"

#include <clang/Lex/Lexer.h>

namespace crosswarp::front {

const Token& token_at(TokenSpan tokens, std::size_t index) {
  static const Token end = [] {
    Token token;
    token.startToken();
    token.setKind(tok::eof);
    return token;
  }();
  return index < tokens.size() ? tokens[index] : end;
}

std::size_t after_group(TokenSpan tokens, std::size_t index) {
  std::ptrdiff_t depth = 0;
  while (index < tokens.size()) {
    const Token& token = tokens[index++];
    depth += token.isOneOf(tok::l_paren, tok::l_square, tok::l_brace);
    depth -= token.isOneOf(tok::r_paren, tok::r_square, tok::r_brace);
    if (depth <= 0) break;
  }
  return index;
}

std::string text_of(TokenSpan tokens) {
  std::string text;
  bool after_word = false;
  for (const Token& token : tokens) {
    const llvm::StringRef word = token.isLiteral()
                                     ? llvm::StringRef(token.getLiteralData(), token.getLength())
                                     : word_of(token);
    if (after_word && !word.empty()) text += ' ';
    after_word = !word.empty();
    const char* punctuation = tok::getPunctuatorSpelling(token.getKind());
    text += after_word || !punctuation ? word : punctuation;
    if (token.is(tok::comma)) text += ' ';
  }
  return text;
}

bool starts_attributes(TokenSpan tokens, std::size_t index) {
  return token_at(tokens, index).is(tok::l_square) && token_at(tokens, index + 1).is(tok::l_square);
}

std::vector<Attribute> attributes_at(TokenSpan tokens, std::size_t index) {
  const TokenSpan list = tokens.take_front(after_group(tokens, index + 1)).drop_front(index + 2);
  std::vector<Attribute> attributes;
  for (std::size_t start = 0, at = 0; at < list.size(); at = after_group(list, at)) {
    if (!list[at].isOneOf(tok::comma, tok::r_square)) continue;
    const TokenSpan item = list.slice(start, at - start);
    start = at + 1;
    if (item.empty()) continue;
    const bool has_arguments = item.size() > 2 && item[1].is(tok::l_paren);
    attributes.push_back({item, word_of(item.front()),
                          has_arguments ? item.drop_front(2).drop_back() : TokenSpan()});
  }
  return attributes;
}

void TokenWriter::write(llvm::StringRef text, clang::SourceLocation where) {
  const std::size_t first = tokens.size();
  write_buffer(llvm::StringSaver(memory_).save(text), {});
  for (Token& token : llvm::drop_begin(tokens, first)) token.setLocation(where);
}

void TokenWriter::write_keyword(tok::TokenKind kind, clang::SourceLocation where) {
  clang::IdentifierInfo& keyword = words_.get(tok::getKeywordSpelling(kind));
  if (keyword.getTokenID() == tok::identifier) keyword.revertIdentifierToTokenID(kind);
  write(keyword.getName(), where);
}

void TokenWriter::write_buffer(llvm::StringRef buffer, clang::SourceLocation start) {
  clang::Lexer lexer(start, language_, buffer.begin(), buffer.begin(), buffer.end());
  Token token;
  for (lexer.LexFromRawLexer(token); token.isNot(tok::eof); lexer.LexFromRawLexer(token)) {
    if (token.is(tok::raw_identifier)) {
      const llvm::StringRef name = token.getRawIdentifier();
      clang::IdentifierInfo& word =
          (spare_words.find(name) != spare_words.end() ? spare_words : words_).get(name);
      token.setIdentifierInfo(&word);
      token.setKind(word.getTokenID());
    }
    tokens.push_back(token);
  }
}

}  // namespace crosswarp::front
