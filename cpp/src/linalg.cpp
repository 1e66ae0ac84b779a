#include "linalg.hpp"

#include <algorithm>
#include <cmath>

namespace fuzzyseg {
namespace {

void rotate(double& first, double& second, double cosine, double sine) {
  const double rotated = cosine * first - sine * second;
  second = sine * first + cosine * second;
  first = rotated;
}

// One Jacobi rotation, which zeroes matrix(p, q). Returns false if that is negligible already.
bool annihilate(Matrix& matrix, std::vector<Eigenpair>& pairs, Index p, Index q) {
  if (!(std::abs(matrix(p, q)) > 1e-15 * (std::abs(matrix(p, p)) + std::abs(matrix(q, q))))) {
    return false;
  }
  const double slope = (matrix(q, q) - matrix(p, p)) / (2 * matrix(p, q));
  const double tangent =
      std::copysign(1.0, slope) / (std::abs(slope) + std::sqrt(slope * slope + 1));
  const double cosine = 1 / std::sqrt(tangent * tangent + 1);
  const double sine = tangent * cosine;
  for (Index i = 0; i < matrix.size(); ++i) rotate(matrix(i, p), matrix(i, q), cosine, sine);
  for (Index i = 0; i < matrix.size(); ++i) {
    rotate(matrix(p, i), matrix(q, i), cosine, sine);
    rotate(pairs[p].vector[i], pairs[q].vector[i], cosine, sine);
  }
  matrix(p, q) = matrix(q, p) = 0;
  return true;
}

}  // namespace

std::vector<Eigenpair> eigenpairs(Matrix matrix) {
  const Index size = matrix.size();
  std::vector<Eigenpair> pairs(size, {0, std::vector<double>(size)});
  for (Index i = 0; i < size; ++i) pairs[i].vector[i] = 1;
  bool rotated = true;
  for (int sweep = 0; sweep < 50 && rotated; ++sweep) {
    rotated = false;
    for (Index p = 0; p < size; ++p) {
      for (Index q = p + 1; q < size; ++q) rotated = annihilate(matrix, pairs, p, q) || rotated;
    }
  }
  for (Index i = 0; i < size; ++i) pairs[i].value = matrix(i, i);
  std::ranges::stable_sort(pairs, {}, &Eigenpair::value);
  return pairs;
}

bool factorize(Matrix& matrix) {
  for (Index i = 0; i < matrix.size(); ++i) {
    for (Index j = 0; j <= i; ++j) {
      double rest = matrix(i, j);
      for (Index k = 0; k < j; ++k) rest -= matrix(i, k) * matrix(j, k);
      if (j == i && !(rest > 0)) return false;
      matrix(i, j) = j == i ? std::sqrt(rest) : rest / matrix(j, j);
    }
  }
  return true;
}

bool solve_positive(Matrix matrix, std::vector<double>& vector) {
  const Index size = matrix.size();
  if (!factorize(matrix)) return false;
  for (Index i = 0; i < size; ++i) {
    for (Index k = 0; k < i; ++k) vector[i] -= matrix(i, k) * vector[k];
    vector[i] /= matrix(i, i);
  }
  for (Index i = size - 1; i >= 0; --i) {
    for (Index k = i + 1; k < size; ++k) vector[i] -= matrix(k, i) * vector[k];
    vector[i] /= matrix(i, i);
  }
  return std::ranges::all_of(vector, [](double value) { return std::isfinite(value); });
}

}  // namespace fuzzyseg
