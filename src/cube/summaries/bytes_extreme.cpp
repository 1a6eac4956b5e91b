#include "cube/summaries/bytes_extreme.h"

#include "storage/bytes.h"

namespace galena {

void BytesExtreme::merge(const Summary& other) {
  const auto& extreme = static_cast<const BytesExtreme&>(other);
  if (extreme.seen_) offer(extreme.value_);
}

void BytesExtreme::merge_stored(std::string_view bytes, const std::shared_ptr<const MappedFile>& file) {
  ByteReader reader(bytes, file->name());
  offer(reader.take(reader.varint()));
}

void BytesExtreme::store(std::string& out) const {
  append_varint(out, value_.size());
  out.append(value_);
}

}  // namespace galena
