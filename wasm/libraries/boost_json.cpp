// The compiled part of Boost.JSON, and the two handlers that Boost needs without exceptions.
#include <boost/json/src.hpp>
#include <cstdlib>

#ifdef BOOST_NO_EXCEPTIONS
void boost::throw_exception(const std::exception& /*error*/) { std::abort(); }
void boost::throw_exception(const std::exception& /*error*/, const source_location& /*where*/) {
  std::abort();
}
#endif
