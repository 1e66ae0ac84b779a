// Dense symmetric problems of a few rows, which arise inside the kernels' loops.
#pragma once

#include <vector>

#include "fuzzyseg/views.hpp"

namespace fuzzyseg {

class Matrix {
 public:
  explicit Matrix(Index size) : size_(size), values_(size * size) {}

  [[nodiscard]] Index size() const { return size_; }
  double& operator()(Index row, Index column) { return values_[row * size_ + column]; }
  double operator()(Index row, Index column) const { return values_[row * size_ + column]; }

 private:
  Index size_;
  std::vector<double> values_;
};

struct Eigenpair {
  double value;
  std::vector<double> vector;
};

// The eigenpairs of a symmetric matrix, lowest first.
std::vector<Eigenpair> eigenpairs(Matrix matrix);

// Replaces the lower triangle by Cholesky's factor. Returns false unless it is positive definite.
bool factorize(Matrix& matrix);

// Replaces `vector` by the solution of matrix x = vector, reading the lower triangle.
// Returns false unless the matrix is positive definite.
bool solve_positive(Matrix matrix, std::vector<double>& vector);

}  // namespace fuzzyseg
