// Boost's port of zlib is all headers. With zlib itself, every program would have one more library
// to link, and heddle could not tell its own use of that from the program's.
#include "format/compression.hpp"

#include <boost/beast/core/detail/base64.hpp>
#include <boost/beast/zlib/deflate_stream.hpp>
#include <boost/beast/zlib/inflate_stream.hpp>
#include <stdexcept>

namespace heddle::detail {
namespace {

namespace base64 = boost::beast::detail::base64;
namespace zlib = boost::beast::zlib;

zlib::z_params buffers_of(std::string_view from, std::string& to) {
  zlib::z_params buffers;
  buffers.next_in = from.data();
  buffers.avail_in = from.size();
  buffers.next_out = to.data();
  buffers.avail_out = to.size();
  return buffers;
}

}  // namespace

std::string compress_to_text(std::string_view bytes) {
  constexpr int level = 5;
  constexpr int window_bits = 15;
  constexpr int memory_level = 8;
  zlib::deflate_stream stream;
  stream.reset(level, window_bits, memory_level, zlib::Strategy::normal);
  std::string packed(zlib::deflate_upper_bound(bytes.size()), '\0');
  zlib::z_params buffers = buffers_of(bytes, packed);
  boost::beast::error_code error;
  stream.write(buffers, zlib::Flush::finish, error);
  if (error != zlib::error::end_of_stream)
    throw std::runtime_error("cannot compress a trace: " + error.message());
  std::string text(base64::encoded_size(buffers.total_out), '\0');
  base64::encode(text.data(), packed.data(), buffers.total_out);
  return text;
}

std::optional<std::string> decompress_text(std::string_view text, std::size_t size) {
  constexpr std::size_t best_ratio_of_deflate = 1032;
  if (text.size() % 4 != 0 || size / best_ratio_of_deflate > text.size()) return std::nullopt;
  // The decoder looks some bits ahead, even at the end of the stream.
  constexpr std::size_t look_ahead = 4;
  std::string packed(base64::decoded_size(text.size()) + look_ahead, '\0');
  const std::size_t read = base64::decode(packed.data(), text.data(), text.size()).second;
  if (text.find_first_not_of('=', read) != std::string_view::npos) return std::nullopt;

  // One byte more shows a stream that is longer than it should be.
  std::string bytes(size + 1, '\0');
  zlib::z_params buffers = buffers_of(packed, bytes);
  boost::beast::error_code error;
  zlib::inflate_stream().write(buffers, zlib::Flush::finish, error);
  if (error != zlib::error::end_of_stream || buffers.total_out != size) return std::nullopt;
  bytes.pop_back();
  return bytes;
}

}  // namespace heddle::detail
