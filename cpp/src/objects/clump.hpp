// One clump's division into objects, improved by local moves: cut one, join two, or cut two anew.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "objects/judge.hpp"

namespace fuzzyseg {

class Clump {
 public:
  using Pair = std::pair<Label, Label>;  // of objects, the lower first

  // `owners` has a place for each pixel of the scene, of which a clump touches only its own.
  Clump(const Court& court, Label* owners) : court_(court), owners_(owners) {}

  // Finds as many objects as score above the threshold.
  void divide(Pixels pixels, float threshold);
  // Moves seams and keeps the count.
  void polish() { review({}); }

  // An object never changes. A move retires some objects and adds others.
  [[nodiscard]] Label n_made() const { return static_cast<Label>(objects_.size()); }
  [[nodiscard]] bool is_alive(Label object) const { return !objects_[object].pixels.empty(); }
  [[nodiscard]] const Pixels& pixels(Label object) const { return objects_[object].pixels; }
  // With the objects that were made before it.
  [[nodiscard]] std::vector<Pair> pairs_of(Label object) const;

  float cut_score(Label object);  // negative if it cannot be cut
  float seam_score(Pair pair) { return seam(pair).present; }
  float union_score(Pair pair) { return std::max(seam(pair).present, seam(pair).best.score); }

  void cut(Label object);
  void join(const std::vector<Label>& group);

 private:
  struct Cut {
    std::array<Pixels, 2> sides;
    float score = -1;
  };
  struct Object {
    Pixels pixels;
    Cut best = {};
    bool heard = false;
  };
  struct Verdict {
    float present;
    Cut best;  // no sides if the present seam is the best
  };

  static Cut best_cut(const Judge& judge);
  Label add(Pixels pixels);
  void add_sides(Cut cut);
  Pixels retire(std::span<const Label> group);
  Verdict& seam(Pair pair);
  bool opens_up(Label object);
  void cut_while_above(float threshold);
  void review(std::optional<float> threshold);

  const Court& court_;
  Label* owners_;
  std::vector<Object> objects_;
  std::map<Pair, Verdict> seams_;
};

}  // namespace fuzzyseg
